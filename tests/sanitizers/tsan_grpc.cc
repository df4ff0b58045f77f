// gRPC hands a call and its bytes from thread to thread through atomics that ThreadSanitizer cannot
// see. As in tsan.cc, these stand in front of the library's functions, and declare that what came
// before an operation was started comes before any event that is taken later.
#include <dlfcn.h>
#include <grpc/grpc.h>

namespace {

char hand_over;

template <class Function>
Function* NextNamed(Function&, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

extern "C" {

void __tsan_acquire(void* address);
void __tsan_release(void* address);

grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops, size_t nops, void* tag,
                                      void* reserved) {
  static auto* const start = NextNamed(grpc_call_start_batch, __func__);
  __tsan_release(&hand_over);
  return start(call, ops, nops, tag, reserved);
}

grpc_event grpc_completion_queue_next(grpc_completion_queue* cq, gpr_timespec deadline,
                                      void* reserved) {
  static auto* const next = NextNamed(grpc_completion_queue_next, __func__);
  const grpc_event event = next(cq, deadline, reserved);
  if (event.type == GRPC_OP_COMPLETE) __tsan_acquire(&hand_over);
  return event;
}

grpc_event grpc_completion_queue_pluck(grpc_completion_queue* cq, void* tag, gpr_timespec deadline,
                                       void* reserved) {
  static auto* const pluck = NextNamed(grpc_completion_queue_pluck, __func__);
  const grpc_event event = pluck(cq, tag, deadline, reserved);
  if (event.type == GRPC_OP_COMPLETE) __tsan_acquire(&hand_over);
  return event;
}

}  // extern "C"
