// The C functions that mcsim/_library.py calls. Requests and replies are TOML. A request's exception
// becomes its reply; only a lack of memory for a line or a reply can throw from here, and that ends the process.
#include "../../mc/cli.hpp"
#include "../../mc/config/toml.hpp"
#include "../../mc/run/run_loop.hpp"
#include "../../models/models.hpp"
#include "requests.hpp"
#include "translated_model.hpp"

namespace {

using mc::detail::Setting;

/// A conversation, with room for the replies that Python has yet to read.
struct Line {
  mc::detail::Conversation conversation;
  std::string reply, standing;
};

/// A table with either `answer` or `error`.
Setting reply_to(Line& line, const char* request) {
  Setting reply;
  const auto fail = [&](const char* kind, const char* message) -> Setting& {
    Setting& error = reply.set("error", {});
    error.set("kind", Setting::of(kind));
    error.set("message", Setting::of(message));
    return error;
  };
  try {
    reply.set("answer", line.conversation.answer(mc::detail::parse_toml(request, "the request")));
  } catch (const mc::detail::NonfiniteSample& caught) {
    Setting& error = fail("sample", caught.what());
    error.set("fault", Setting::of(caught.fault));
    error.set("point", Setting::of(caught.point));
    error.set("sample", Setting::of(caught.sample));
  } catch (const mc::detail::RaisedFault& caught) {
    Setting& error = fail("sample", caught.what());
    error.set("fault", Setting::of(caught.fault));
    error.set("point", Setting::of(caught.point));
  } catch (const mc::detail::NeedsAllMoves& caught) {
    fail("moves", caught.what());
  } catch (const mc::InputError& caught) {
    fail("input", caught.what());
  } catch (const std::bad_alloc&) {
    fail("memory", "out of memory");
  } catch (const std::exception& caught) {
    fail("other", caught.what());
  }
  return reply;
}

}  // namespace

extern "C" {

void* mcsim_open() { return new Line; }

void mcsim_close(void* line) { delete static_cast<Line*>(line); }

/// The reply lasts until the next request.
const char* mcsim_ask(void* opened, const char* request) {
  Line& line = *static_cast<Line*>(opened);
  line.reply = "reply = " + reply_to(line, request).to_string();
  return line.reply.c_str();
}

/// This and the next may be called while another thread waits in mcsim_ask.
const char* mcsim_watch(void* opened) {
  Line& line = *static_cast<Line*>(opened);
  line.standing = "reply = " + line.conversation.watch().to_string();
  return line.standing.c_str();
}

void mcsim_interrupt(void* line) { static_cast<Line*>(line)->conversation.interrupt(); }

int mcsim_main(int argc, const char* const* argv) { return mc::command_line(argc, argv, mc::built_in_models()); }
}
