#include "server/query/query_cache.h"

namespace ingot {
namespace {

constexpr size_t kKeptOrders = 16;

}  // namespace

QueryCache::Counts& QueryCache::CountsOf(const std::string& domain, bool sees_sensitive) {
  const absl::MutexLock lock(&mutex_);
  return counts_[{domain, sees_sensitive}];
}

TermIndex& QueryCache::IndexOf(const std::string& domain, FieldNumber field) {
  const absl::MutexLock lock(&mutex_);
  return indexes_.try_emplace({domain, field}, field).first->second;
}

QueryCache::Order QueryCache::FindOrder(const std::string& query) {
  const absl::MutexLock lock(&mutex_);
  for (const auto& [kept, order] : orders_) {
    if (kept == query) return order;
  }
  return nullptr;
}

void QueryCache::KeepOrder(std::string query, Order order) {
  const absl::MutexLock lock(&mutex_);
  orders_.emplace_back(std::move(query), std::move(order));
  if (orders_.size() > kKeptOrders) orders_.pop_front();
}

}  // namespace ingot
