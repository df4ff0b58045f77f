#include "server/ledger/log_editor.h"

#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/ledger/log_codec.h"

namespace ingot {

void LogEditor::Replace(const LogEntry& entry) { edits_[entry.sequence] = Encode(entry); }

absl::Status LogEditor::Flush() {
  std::vector<std::string> entries;
  for (auto edit = edits_.begin(); edit != edits_.end();) {
    uint64_t last = 0;
    RETURN_IF_ERROR(
        txn_.Scan(Table::kLog, edit->first, [&](absl::string_view key, absl::string_view) {
          last = NumberOf(key);
          return false;
        }));
    std::string key = StoreKey(Table::kLog, last);
    ASSIGN_OR_RETURN(const auto block, txn_.Get(key));
    if (block) RETURN_IF_ERROR(Decode(*block, entries));
    if (!block || last - edit->first >= entries.size()) {
      return absl::DataLossError(absl::StrCat("the log lacks entry ", edit->first));
    }
    for (; edit != edits_.end() && edit->first <= last; ++edit) {
      entries[entries.size() - 1 - (last - edit->first)] = std::move(edit->second);
    }
    // Places count from a block's end, so it needs no holes at its start.
    entries.erase(entries.begin(), absl::c_find_if_not(entries, std::mem_fn(&std::string::empty)));
    entries.empty() ? txn_.Delete(std::move(key)) : txn_.Put(std::move(key), Encode(entries));
  }
  edits_.clear();
  return absl::OkStatus();
}

}  // namespace ingot
