// Every limit that a user can meet. docs/limits.md lists them, and a test holds it to this file.
#pragma once

#include <cstddef>

namespace ingot::limits {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;

// Calls.
inline constexpr size_t kMessageBytes = 4 * kMiB;  // What a gRPC stub accepts by default.
inline constexpr size_t kBatchEntities = 2000;
inline constexpr size_t kPageBytes = kMiB;          // A page ends once it is past this,
inline constexpr size_t kStreamBytes = 256 * kKiB;  // and a message of a stream past this.
inline constexpr size_t kDefaultPageSize = 100;
inline constexpr size_t kPageSize = 1000;
inline constexpr size_t kBriefBytes = 16 * kKiB;  // A queue lists larger things without fields.
inline constexpr size_t kRequestIdBytes = 256;
inline constexpr size_t kRequestIdHours = 24;
inline constexpr size_t kReasonBytes = 2 * kKiB;
inline constexpr size_t kOriginBytes = 4 * kKiB;
inline constexpr size_t kJobCommitBytes = 16 * kMiB;  // Of records, in one commit of a long job.
inline constexpr size_t kDryRunBytes = 2048 * kMiB;
inline constexpr size_t kOpenWriteStreams = 128;
inline constexpr size_t kBatchesAhead = 8;  // Of one stream of writes, taken and not yet answered.
inline constexpr size_t kWriteBytesAhead = 64 * kMiB;  // Of such batches, over all streams.
inline constexpr size_t kOpenReadStreams = 64;         // Exports, histories, backups and the like.
inline constexpr size_t kOpenLearnStreams = 4;  // Of Suggest and Dedupe, which hold their rows.
inline constexpr int kServerThreads = 384;
inline constexpr size_t kErasedPerCall = 10'000;

// A hub.
inline constexpr size_t kDomains = 256;
inline constexpr size_t kTokens = 1000;
inline constexpr size_t kTokenGrants = 256;

// Entities and records.
inline constexpr size_t kEntityBytes = kMiB;
inline constexpr size_t kIdBytes = 512;
inline constexpr size_t kDecimalDigits = 100;
inline constexpr size_t kEmailBytes = 254;  // RFC 5321.
inline constexpr size_t kPhoneBytes = 100;
inline constexpr size_t kCollectionItems = 10'000;
inline constexpr size_t kRecordLinks = 1000;
inline constexpr size_t kRecordBytes = 1900 * kKiB;  // Two must fit a message, as in a change.
inline constexpr size_t kRecordEntitiesBytes = 64 * kMiB;
inline constexpr size_t kReferenceCycle = 1000;  // Entities that wait for each other in a ring.
inline constexpr size_t kFutureHours = 24;       // How far ahead a write's time may be.

// Models.
inline constexpr size_t kNameBytes = 128;
inline constexpr size_t kDomainNameBytes = 64;
inline constexpr size_t kModelFields = 2000;
inline constexpr size_t kModelSources = 1000;
inline constexpr size_t kModelTags = 100;
inline constexpr size_t kModelRules = 100;
inline constexpr size_t kRuleComparisons = 20;
inline constexpr size_t kModelBytes = kMiB;  // Also of its file, with the aliases written out.
inline constexpr int kYamlDepth = 32;
inline constexpr int kYamlMerges = 100;  // Into one map.

// Matching.
inline constexpr size_t kValueHolders = 1000;  // A value with more is too common to match on.
inline constexpr size_t kCandidates = 10;      // That a rule reports, or files for review.
inline constexpr size_t kNearMisses = 3;  // Holders of a value that a look-up shows if they fail.
inline constexpr size_t kCrowdedLinks = 50;  // A record that rules grow to this is reviewed.
inline constexpr size_t kRuleCombinations = 10'000;  // Of one entity's items, for one rule.
inline constexpr size_t kSimilarChars = 1000;        // Longer values are similar only if equal.
inline constexpr size_t kLearnBytes = 4096 * kMiB;   // Of the rows sent to Suggest or Dedupe.

// Queries and the feed.
inline constexpr size_t kFilterBytes = 8 * kKiB;
inline constexpr int kFilterDepth = 32;
inline constexpr size_t kFilterComparisons = 1000;  // Those of its tags included.
inline constexpr size_t kSortKeys = 8;
inline constexpr size_t kSortedTextBytes = 256;  // Texts that differ only further on are a tie.
inline constexpr size_t kSearchWords = 16;
inline constexpr size_t kSearchBytes = kKiB;
inline constexpr size_t kFetchWaitSeconds = 60;
inline constexpr size_t kOpenWatches = 64;
inline constexpr size_t kChannels = 100;  // Of one domain.

// HTTP.
inline constexpr size_t kHttpRequests = 32;          // At once. Others wait.
inline constexpr size_t kHttpHeadBytes = 64 * kKiB;  // The request's line and all its headers.
inline constexpr size_t kHttpBodyBytes = 64 * kMiB;
inline constexpr size_t kHttpSmallBodyBytes = kMiB;
inline constexpr size_t kHttpLargeBodies = 2;          // At once. Others wait.
inline constexpr size_t kHttpBatchEntities = 100'000;  // The answer holds a result for each.
inline constexpr size_t kIdempotencyKeyBytes = 200;
inline constexpr size_t kBatchReports = 10'000;

// Files.
inline constexpr size_t kRowBytes = 2 * kMiB;  // A CSV row or a JSON entity, as text and as sent.
inline constexpr size_t kUnreadableBytes = 64 * kKiB;  // What quarantine keeps of a bad row.
inline constexpr size_t kHeaderSearchRows = 100;       // How far down a CSV header may be.
inline constexpr int kJsonDepth = 8;

}  // namespace ingot::limits
