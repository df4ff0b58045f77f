#include "server/access/policy.h"

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"

namespace ingot {

absl::Span<const Policy> Policies() {
  using enum Role;
  using enum Scope;
  using enum Cost;
  using enum Runs;
  static const auto* const policies = new std::vector<Policy>{
      {"HubService", "ApplyModel", kAdmin},
      {"HubService", "GetModel", kReader},
      {"HubService", "ListModels", kReader, kSomeDomain},
      {"HubService", "Incorporate", kSource},
      {"HubService", "IncorporateStream", kSource},
      {"HubService", "GetRecord", kReader},
      {"HubService", "BatchGetRecords", kReader},
      {"HubService", "ListRecords", kReader},
      {"HubService", "ExportRecords", kReader, kDomain, kReadStream},
      {"HubService", "GetHistory", kReader, kDomain, kReadStream},

      {"QueryService", "QueryRecords", kReader},
      {"QueryService", "SearchRecords", kReader},
      {"QueryService", "GetStats", kReader},
      {"QueryService", "DiffRecord", kReader},

      {"StewardService", "Match", kReader, kDomain, kBrief, kOnOwner},
      {"StewardService", "Explain", kReader, kDomain, kBrief, kOnOwner},
      {"StewardService", "CompareRecords", kReader, kDomain, kBrief, kOnOwner},
      {"StewardService", "ListReferrers", kReader},
      {"StewardService", "WalkHierarchy", kReader},
      {"StewardService", "Edit", kSteward},
      {"StewardService", "Merge", kSteward},
      {"StewardService", "Unmerge", kSteward},
      {"StewardService", "Unlink", kSteward},
      {"StewardService", "EndRecord", kSteward},
      {"StewardService", "RestoreRecord", kSteward},
      {"StewardService", "Rekey", kSteward},
      {"StewardService", "Rematch", kSteward},

      {"QueueService", "ListQuarantine", kReader},
      {"QueueService", "CountQuarantine", kReader},
      {"QueueService", "GetQuarantine", kReader},
      {"QueueService", "ListReviews", kReader},
      {"QueueService", "GetReview", kReader},
      {"QueueService", "ResolveQuarantine", kSteward},
      {"QueueService", "BulkResolveQuarantine", kSteward},
      {"QueueService", "ResolveReview", kSteward},
      {"QueueService", "UndoReview", kSteward},

      // A channel is for its owner, its source and stewards; feed/ sees to that.
      {"FeedService", "Watch", kReader},
      {"FeedService", "CreateChannel", kReader, kDomain, kBrief, kOnOwner},
      {"FeedService", "ListChannels", kReader},
      {"FeedService", "DeleteChannel", kReader, kDomain, kBrief, kOnOwner},
      {"FeedService", "FetchEvents", kReader, kDomain, kBrief, kOnOwner},
      {"FeedService", "AcknowledgeEvents", kReader, kDomain, kBrief, kOnOwner},
      {"FeedService", "ListDeadLetters", kReader},
      {"FeedService", "ClearDeadLetters", kReader, kDomain, kBrief, kOnOwner},

      {"LearningService", "Suggest", kSteward, kSomeDomain, kLearnStream},
      {"LearningService", "Dedupe", kSteward, kSomeDomain, kLearnStream},
      {"LearningService", "Train", kAdmin},

      {"ErasureService", "Erase", kAdmin},
      {"ErasureService", "Unblock", kSteward},
      {"ErasureService", "GetDossier", kSteward},
      {"ErasureService", "Prune", kAdmin},

      {"AccessService", "GetCaller", kNone, kAnyone},
      {"AccessService", "CreateToken", kAdmin, kWholeHub},
      {"AccessService", "ListTokens", kAdmin, kWholeHub},
      {"AccessService", "RevokeToken", kAdmin, kWholeHub},

      {"UpkeepService", "Verify", kAdmin, kDomain, kReadStream, kOnAnyNode},
      {"UpkeepService", "ExportStores", kAdmin, kWholeHub, kReadStream},
      {"UpkeepService", "ImportStores", kAdmin, kEmbedded},

      {"ClusterService", "GetStatus", kReader, kSomeDomain},

      {"MonitorService", "GetReadiness", kNone, kAnyone},
      {"MonitorService", "GetMetrics", kReader, kWholeHub},
  };
  return *policies;
}

const Policy* PolicyFor(const google::protobuf::Descriptor& request) {
  static const auto* const by_request = [] {
    auto* made = new absl::flat_hash_map<std::string, const Policy*>();
    for (const Policy& policy : Policies()) {
      made->emplace(absl::StrCat(policy.method, "Request"), &policy);
    }
    return made;
  }();
  const auto found = by_request->find(request.name());
  return found == by_request->end() ? nullptr : found->second;
}

}  // namespace ingot
