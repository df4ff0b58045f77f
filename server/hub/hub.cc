#include "server/hub/hub.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/hub/domains.h"

namespace ingot {

absl::StatusOr<Domain*> Hub::Find(const std::string& name) const {
  if (auto found = domains_.Find(name)) return Pin(std::move(found));
  if (domains_.unopened().contains(name)) return domains_.unopened().at(name);
  std::vector<std::string> known;
  for (Domain* domain : domains()) {
    std::string other = domain->ledger().view()->model->schema->domain();
    if (caller_.In(other).role != Role::kNone) known.push_back(std::move(other));
  }
  return absl::NotFoundError(absl::StrCat(
      "there is no domain \"", Shorten(name, limits::kNameBytes), "\"; ",
      known.empty() ? "apply a model first"
                    : "the hub has " + Shorten(absl::StrJoin(known, ", "), limits::kKiB)));
}

std::vector<Domain*> Hub::domains() const {
  std::vector<Domain*> all;
  for (std::shared_ptr<Domain>& domain : domains_.All()) all.push_back(Pin(std::move(domain)));
  return all;
}

absl::StatusOr<Domain*> Hub::FindOrCreate(const std::string& name) {
  ASSIGN_OR_RETURN(std::shared_ptr<Domain> domain, domains_.FindOrCreate(name));
  return Pin(std::move(domain));
}

absl::Status Hub::Read(const std::string& domain,
                       absl::FunctionRef<absl::Status(Transaction&)> work) const {
  ASSIGN_OR_RETURN(Domain * found, Find(domain));
  return found->Read(caller_, work);
}

absl::Status Hub::Write(const std::string& domain, Domain::Work work) {
  ASSIGN_OR_RETURN(Domain * found, Find(domain));
  return found->Write(caller_, std::move(work));
}

bool Hub::is_shared() const { return domains_.sharing() != nullptr; }

absl::Status Hub::CatchUp() const {
  return is_shared() ? domains_.sharing()->CatchUp() : absl::OkStatus();
}

absl::Status Hub::Borrow(const std::string& domain) {
  return is_shared() ? domains_.sharing()->Borrow(domain) : absl::OkStatus();
}

Domain* Hub::Pin(std::shared_ptr<Domain> domain) const {
  if (!is_shared()) return domain.get();
  const absl::MutexLock lock(&mutex_);
  return pinned_.insert(std::move(domain)).first->get();
}

}  // namespace ingot
