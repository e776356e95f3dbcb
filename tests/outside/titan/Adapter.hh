// A turnstile behind the port of its exported module. `FAULT` makes it wrong in one way.
#ifndef Adapter_HH
#define Adapter_HH

#include <cstdlib>
#include <string>

#include "GeneratedTests.hh"

namespace GeneratedTests {

class Adapter : public Adapter_BASE {
public:
  Adapter(const char* name = NULL) : Adapter_BASE(name) {}

protected:
  void outgoing_send(const Start&) {
    state = "Locked";
    answer(false);
  }

  void outgoing_send(const MCoin& coin) {
    if (state != "Locked") return answer(!has_fault("refusal"));
    credit = coin.f__value();
    state = has_fault("state") ? "Gone" : "Open";
    answer(false);
  }

  void outgoing_send(const MPush&) {
    if (has_fault("silence")) return;
    if (state != "Open") return answer(true);
    state = "Gone";
    Result result;
    result.as__integer() = credit + has_fault("result");
    answer(false, result);
  }

private:
  std::string state;
  int credit = 0;

  static bool has_fault(const std::string& name) { return getenv("FAULT") && name == getenv("FAULT"); }

  void answer(bool is_refused, const OPTIONAL<Result>& result = OMIT_VALUE) {
    ObjectStates objects;
    objects[0].name() = "m";
    objects[0].states()[0] = state.c_str();
    incoming_message(Reply(is_refused, result, objects));
  }
};

}

#endif
