#include <algorithm>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/listing.h"
#include "client/formats/event_json.h"
#include "client/formats/record_json.h"
#include "client/formats/record_text.h"

namespace ingot::cli {
namespace {

template <class Request>
Request RequestForChannel(const Context& context) {
  Request request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_channel(context.args.Get("CHANNEL"));
  return request;
}

void AppendChannelJson(std::string& out, const v1::Channel& channel) {
  formats::JsonWriter json(out);
  json.Open('{').Key("channel").Text(channel.name());
  json.Key("full").Boolean(channel.settings().full());
  formats::WriteIfSet(json, "source", channel.settings().source());
  formats::WriteIfSet(json, "filter", channel.settings().filter());
  formats::WriteIfSet(json, "owner", channel.owner());
  json.Key("acknowledged").Number(channel.acknowledged()).Key("lag").Number(channel.lag());
  if (channel.has_lag_start_time()) {
    json.Key("lag_since").Text(formats::TimeText(channel.lag_start_time()));
  }
  json.Key("dead_letters").Number(channel.dead_letters()).EndLine();
}

// The one line of a command that changes a channel.
Exit PrintChannelResult(Context& context, absl::string_view key, int64_t number,
                        absl::string_view sentence) {
  if (context.json()) {
    formats::JsonWriter json(context.out.text());
    json.Open('{').Key("channel").Text(context.args.Get("CHANNEL"));
    json.Key(key).Number(number).EndLine();
  } else {
    absl::StrAppend(&context.out.text(), sentence, "\n");
  }
  return Exit::kDone;
}

absl::StatusOr<Exit> CreateChannel(Context& context) {
  ASSIGN_OR_RETURN(const auto after, context.args.Integer("--after", 0));
  auto request = RequestForChannel<v1::CreateChannelRequest>(context);
  request.set_after(after.value_or(0));
  request.mutable_settings()->set_full(context.args.Has("--full"));
  request.mutable_settings()->set_filter(context.args.Get("--filter"));
  request.mutable_settings()->set_source(context.args.Get("--source"));
  ASSIGN_OR_RETURN(const auto response, context.Call<v1::CreateChannelResponse>(request));
  const v1::Channel& channel = response.channel();
  if (context.json()) {
    AppendChannelJson(context.out.text(), channel);
  } else {
    absl::StrAppend(&context.out.text(), response.created() ? "Created" : "Kept the existing",
                    " channel ", channel.name(), ", ",
                    formats::Count(channel.lag(), "change", "changes"), " behind\n");
  }
  return Exit::kDone;
}

absl::StatusOr<Exit> ListChannels(Context& context) {
  v1::ListChannelsRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  ASSIGN_OR_RETURN(const auto response, context.Call<v1::ListChannelsResponse>(request));
  Listing listing(context, {"CHANNEL", "ACKNOWLEDGED", "LAG", "SINCE", "DEAD LETTERS", "EVENTS",
                            "OWNER", "SOURCE", "FILTER"});
  for (const v1::Channel& channel : response.channels()) {
    if (context.json()) {
      AppendChannelJson(context.out.text(), channel);
      continue;
    }
    const v1::ChannelSettings& settings = channel.settings();
    listing.Add({channel.name(), absl::StrCat(channel.acknowledged()),
                 formats::Grouped(channel.lag()),
                 channel.has_lag_start_time() ? formats::ToTheSecond(channel.lag_start_time()) : "",
                 formats::Grouped(channel.dead_letters()), settings.full() ? "full" : "difference",
                 channel.owner(), settings.source(), settings.filter()});
  }
  listing.EndPage();
  listing.SayIfEmpty("There are no channels.");
  return Exit::kDone;
}

absl::StatusOr<Exit> FetchFromChannel(Context& context) {
  ASSIGN_OR_RETURN(const auto limit, context.args.Integer("--limit", 1));
  ASSIGN_OR_RETURN(const auto wait, context.args.Integer("--wait", 0));
  auto request = RequestForChannel<v1::FetchEventsRequest>(context);
  request.set_page_size(static_cast<int32_t>(std::min<int64_t>(limit.value_or(0), INT32_MAX)));
  request.mutable_wait()->set_seconds(wait.value_or(0));
  ASSIGN_OR_RETURN(const auto response, context.Call<v1::FetchEventsResponse>(request));
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  formats::AppendEventsJson(context.out.text(), response.events(), model);
  RETURN_IF_ERROR(context.out.Flush());
  if (context.json()) return Exit::kDone;
  Say(response.events().empty()
          ? "There are no new events."
          : absl::StrCat("Once they are dealt with: ingot channel ack ", request.domain(), " ",
                         request.channel(), " ", response.sequence()));
  return Exit::kDone;
}

absl::StatusOr<Exit> AcknowledgeChannel(Context& context) {
  ASSIGN_OR_RETURN(const auto sequence, context.args.Integer("SEQUENCE", 0));
  auto request = RequestForChannel<v1::AcknowledgeEventsRequest>(context);
  request.set_sequence(sequence.value_or(0));
  if (context.args.Has("--dead-letter")) {
    v1::DeadLetter& letter = *request.add_dead_letters();
    letter.set_sequence(request.sequence());
    letter.set_reason(context.args.Get("--dead-letter"));
  }
  ASSIGN_OR_RETURN(const auto response, context.Call<v1::AcknowledgeEventsResponse>(request));
  return PrintChannelResult(context, "acknowledged", response.acknowledged(),
                            absl::StrCat("Acknowledged up to ", response.acknowledged()));
}

absl::StatusOr<Exit> DeleteChannel(Context& context) {
  const auto request = RequestForChannel<v1::DeleteChannelRequest>(context);
  RETURN_IF_ERROR(context.Call<v1::DeleteChannelResponse>(request).status());
  return PrintChannelResult(context, "deleted", 1, "Deleted channel " + request.channel());
}

absl::StatusOr<Exit> ClearDeadLetters(Context& context, int64_t sequence) {
  auto request = RequestForChannel<v1::ClearDeadLettersRequest>(context);
  request.set_sequence(sequence);
  ASSIGN_OR_RETURN(const auto response, context.Call<v1::ClearDeadLettersResponse>(request));
  return PrintChannelResult(
      context, "cleared", response.cleared(),
      "Cleared " + formats::Count(response.cleared(), "dead letter", "dead letters"));
}

absl::StatusOr<Exit> DeadLetters(Context& context) {
  ASSIGN_OR_RETURN(const auto clear, context.args.Integer("--clear", 0));
  if (clear) return ClearDeadLetters(context, *clear);
  Listing listing(context, {"SEQUENCE", "RECORD", "FILED", "REASON"});
  const auto print = [&](const v1::ListDeadLettersResponse& page) {
    for (const v1::DeadLetter& letter : page.dead_letters()) {
      if (context.json()) {
        formats::JsonWriter json(context.out.text());
        json.Open('{').Key("sequence").Number(letter.sequence());
        json.Key("record").Text(letter.record());
        json.Key("time").Text(formats::TimeText(letter.create_time()));
        json.Key("reason").Text(letter.reason()).EndLine();
      } else {
        listing.Add({absl::StrCat(letter.sequence()), letter.record(),
                     formats::ToTheSecond(letter.create_time()), letter.reason()});
      }
    }
    listing.EndPage();
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(context.PrintPages<v1::ListDeadLettersResponse>(
      RequestForChannel<v1::ListDeadLettersRequest>(context), print));
  listing.SayIfEmpty("There are no dead letters.");
  return Exit::kDone;
}

std::vector<Option> ChannelOptions(std::vector<Option> more) {
  more.insert(more.begin(), {{"DOMAIN", "The domain"}, {"CHANNEL", "The channel's name"}});
  return more;
}

}  // namespace

std::vector<Command> ChannelCommands() {
  return {
      {.name = "channel",
       .summary = "Keep a consumer's place in the change feed",
       .examples = {"ingot channel create customer search", "ingot channel list customer"}},
      {.name = "channel create",
       .summary = "Make a channel, unless it is there",
       .options = ChannelOptions(
           {{"--after SEQUENCE", "Start after this sequence (default: at the beginning)"},
            {"--full", "Add the whole record to each event"},
            {"--filter EXPR", "Only for the records that pass this"},
            {"--source NAME", "Keep this source in step: its own ids, and no echoes"}}),
       .examples = {"ingot channel create customer search --full",
                    "ingot channel create customer to-crm --source crm"},
       .run = CreateChannel},
      {.name = "channel list",
       .summary = "List the channels, and how far behind each is",
       .options = {{"DOMAIN", "The domain"}},
       .examples = {"ingot channel list customer"},
       .run = ListChannels},
      {.name = "channel fetch",
       .summary = "Print the next events, which come again until they are acknowledged",
       .options =
           ChannelOptions({{"--limit N", "The most events (default: 100, at most 1,000)"},
                           {"--wait SECONDS", "Wait for one if there is none (at most 60)"}}),
       .examples = {"ingot channel fetch customer search --limit 10"},
       .run = FetchFromChannel},
      {.name = "channel ack",
       .summary = "Acknowledge the events up to a sequence",
       .options = ChannelOptions(
           {{"SEQUENCE", "That of the last event that is dealt with"},
            {"--dead-letter REASON", "Give up on that last event, and keep it as a dead letter"}}),
       .examples = {"ingot channel ack customer search 12"},
       .run = AcknowledgeChannel},
      {.name = "channel dead-letters",
       .summary = "List the events that a channel's consumer gave up on",
       .options =
           ChannelOptions({{"--clear SEQUENCE", "Remove those up to this sequence instead"}}),
       .examples = {"ingot channel dead-letters customer search"},
       .run = DeadLetters},
      {.name = "channel delete",
       .summary = "Remove a channel and its dead letters",
       .options = ChannelOptions({}),
       .examples = {"ingot channel delete customer search"},
       .run = DeleteChannel},
  };
}

}  // namespace ingot::cli
