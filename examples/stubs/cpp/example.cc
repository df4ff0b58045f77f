// Gives a customer a mobile number, keeps her other numbers, and reads her record back.
//
//   example [HOST:PORT]
#include <ingot/client.h>

#include <iostream>

namespace v1 = ingot::v1;

namespace {

v1::IncorporateRequest NewMobileNumber() {
  v1::IncorporateRequest request;
  request.set_domain("customer");
  request.set_request_id("crm-change-1001");  // Names the change, so a repeat takes no effect.

  v1::Entity& entity = *request.add_entities();
  entity.set_source("crm");
  entity.set_id("42");
  auto& fields = *entity.mutable_fields();
  fields["name"].set_text("Ada Byron");
  v1::Collection& phones = *fields["phones"].mutable_collection();
  phones.set_op(v1::COLLECTION_OP_UPSERT);
  auto& phone = *phones.add_items()->mutable_fields();
  phone["kind"].set_text("mobile");
  phone["number"].set_text("555-0142");
  return request;
}

absl::Status Run(ingot::client::Client& hub) {
  const auto written = hub.Incorporate(NewMobileNumber());
  if (!written.ok()) return written.status();
  // The call succeeds even if an entity is not taken in.
  for (const v1::EntityResult& result : written->results()) {
    if (result.has_problem()) return absl::InvalidArgumentError(result.problem().message());
    std::cout << v1::Outcome_Name(result.outcome()) << '\n';
  }

  const auto record = hub.GetRecord("customer", "crm:42");
  if (!record.ok()) return record.status();
  std::cout << record->fields().at("name").text() << '\n';
  for (const v1::Item& phone : record->fields().at("phones").collection().items()) {
    auto members = phone.fields();
    std::cout << members["kind"].text() << ": " << members["number"].text() << '\n';
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  ingot::client::Client hub(argc > 1 ? argv[1] : "127.0.0.1:7744");
  const absl::Status status = Run(hub);
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
