#include "server/match/postings.h"

#include <cstring>

namespace ingot {
namespace {

constexpr size_t kNumberBytes = sizeof(uint32_t);

uint32_t NumberAt(const std::string& list, size_t at) {
  uint32_t number = 0;
  std::memcpy(&number, list.data() + at, kNumberBytes);
  return number;
}

absl::string_view SketchAt(const std::string& list, size_t at) {
  return {list.data() + at + kNumberBytes + 1, static_cast<uint8_t>(list[at + kNumberBytes])};
}

size_t Next(const std::string& list, size_t at) {
  return at + kNumberBytes + 1 + SketchAt(list, at).size();
}

void SetCount(std::string& list, uint32_t count) { std::memcpy(list.data(), &count, kNumberBytes); }

void Append(std::string& list, uint32_t number, absl::string_view sketch) {
  SetCount(list, NumberAt(list, 0) + 1);
  list.append(reinterpret_cast<const char*>(&number), kNumberBytes);
  list.push_back(static_cast<char>(sketch.size()));
  list.append(sketch.data(), sketch.size());
}

}  // namespace

void Postings::Add(IndexKey key, uint32_t number, absl::string_view sketch) {
  ++size_;
  const auto [found, fresh] = slots_.try_emplace(Key(key), number);
  if (fresh && sketch.empty()) return;
  uint32_t& slot = found->second;
  if ((slot & kInList) == 0) {
    const uint32_t list = NewList();
    if (!fresh) Append(lists_[list], slot, "");
    slot = kInList | list;
  }
  Append(lists_[slot & ~kInList], number, sketch);
}

bool Postings::Remove(IndexKey key, uint32_t number, absl::string_view sketch) {
  const auto found = slots_.find(Key(key));
  if (found == slots_.end()) return false;
  const uint32_t slot = found->second;
  if ((slot & kInList) == 0) {
    if (slot != number || !sketch.empty()) return false;
    slots_.erase(found);
  } else {
    std::string& list = lists_[slot & ~kInList];
    size_t at = kNumberBytes;
    while (at < list.size() && (NumberAt(list, at) != number || SketchAt(list, at) != sketch)) {
      at = Next(list, at);
    }
    if (at == list.size()) return false;
    list.erase(at, Next(list, at) - at);
    SetCount(list, NumberAt(list, 0) - 1);
    if (NumberAt(list, 0) == 0) {
      list.shrink_to_fit();
      free_lists_.push_back(slot & ~kInList);
      slots_.erase(found);
    }
  }
  --size_;
  return true;
}

size_t Postings::Count(IndexKey key) const {
  const auto found = slots_.find(Key(key));
  if (found == slots_.end()) return 0;
  return (found->second & kInList) == 0 ? 1 : NumberAt(lists_[found->second & ~kInList], 0);
}

void Postings::Visit(IndexKey key, Visitor visit) const {
  const auto found = slots_.find(Key(key));
  if (found != slots_.end()) VisitSlot(found->second, visit);
}

void Postings::VisitAll(
    absl::FunctionRef<void(IndexKey, uint32_t, absl::string_view)> visit) const {
  for (const auto& entry : slots_) {
    VisitSlot(entry.second, [&](uint32_t number, absl::string_view sketch) {
      visit(entry.first.whole(), number, sketch);
    });
  }
}

void Postings::VisitSlot(uint32_t slot, Visitor visit) const {
  if ((slot & kInList) == 0) return visit(slot, "");
  const std::string& list = lists_[slot & ~kInList];
  for (size_t at = kNumberBytes; at < list.size(); at = Next(list, at)) {
    visit(NumberAt(list, at), SketchAt(list, at));
  }
}

uint32_t Postings::NewList() {
  if (free_lists_.empty()) {
    lists_.emplace_back(kNumberBytes, '\0');
    return lists_.size() - 1;
  }
  const uint32_t list = free_lists_.back();
  free_lists_.pop_back();
  return list;
}

}  // namespace ingot
