// Writes a customer for each line of ID,NAME on standard input, and prints what came of each. The
// hub may restart meanwhile.
//
//   load [HOST:PORT] < customers.txt
#include <absl/strings/str_split.h>
#include <ingot/client.h>

#include <iostream>
#include <string>
#include <utility>

namespace v1 = ingot::v1;

namespace {

v1::Entity Customer(const std::string& line) {
  const std::pair<std::string, std::string> cells = absl::StrSplit(line, absl::MaxSplits(',', 1));
  v1::Entity entity;
  entity.set_id(cells.first);
  (*entity.mutable_fields())["name"].set_text(cells.second);
  return entity;
}

}  // namespace

int main(int argc, char** argv) {
  ingot::client::Client hub(argc > 1 ? argv[1] : "127.0.0.1:7744");
  v1::IncorporateRequest settings;
  settings.set_domain("customer");
  settings.set_source("crm");

  bool all_taken = true;
  const auto report = [&](const v1::Entity& entity, const v1::EntityResult& result) {
    std::cout << entity.id() << ' ' << v1::Outcome_Name(result.outcome()) << ' '
              << (result.has_problem() ? result.problem().message() : result.record()) << '\n';
    if (result.has_problem()) all_taken = false;
  };
  ingot::client::Writer writer(hub, settings, report);

  absl::Status status;
  for (std::string line; status.ok() && std::getline(std::cin, line);) {
    status = writer.Add(Customer(line));
  }
  status.Update(writer.Flush());
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() && all_taken ? 0 : 1;
}
