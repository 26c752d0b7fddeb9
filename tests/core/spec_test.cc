#include "core/loose_settings.h"
#include "core/spec_json.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::HasSubstr;

Json Scouts() {
  EnvSpec spec = MakeScoutGame()->spec();
  spec.params = "{}";
  spec.groups[0].action.high[0] = INFINITY;
  return Json::parse(ToText(ToJson(spec)));
}

TEST(SpecJson, ReadsBackTheSame) {
  const EnvSpec spec = Must(SpecFromJson(Scouts()));
  EXPECT_EQ(spec.groups[0].observation, MakeScoutGame()->spec().groups[0].observation);
  EXPECT_EQ(spec.groups[0].action.high[0], INFINITY);
  EXPECT_EQ(ToText(ToJson(spec)), ToText(Scouts()));
}

TEST(SpecJson, RefusesWhatNoEnvironmentCouldBe) {
  const std::vector<std::tuple<std::string, Json, std::string>> cases = {
      {"/groups", Json::array(), "it has 0 agents"},
      {"/groups/0/name", "../up", "cannot name a group"},
      {"/groups/0/agents/1", "steady", "is used twice"},
      {"/groups/0/agents/1", "a\033[2J", "cannot name an agent"},
      {"/groups/0/observation/shape", {-2, -13}, "the observation of steady has"},
      {"/groups/0/observation/shape", {1 << 30, 1 << 30, 16}, "may have 1 to"},
      {"/groups/0/observation/grid/0", 5, "smaller than its grid"},
      {"/groups/0/action/choices/0", 0, "a choice in every part"},
      {"/groups/0/action/high/0", -2, "lower bound above"},
      {"/metrics/0", "=1,2", "cannot name a metric"},
      {"/state", 3, "cannot read"},
  };
  for (const auto& [place, value, message] : cases) {
    Json json = Scouts();
    json[Json::json_pointer(place)] = value;
    EXPECT_THAT(ErrorOf(SpecFromJson(json)), HasSubstr(message)) << place;
  }
}

TEST(LooseSettings, FillInDefaultsAndNameMistakes) {
  const auto read = [](std::string_view json) {
    LooseSettings settings(Json::parse(json), "mine");
    settings.Integer("head_count", 4, 1, 8);
    settings.Text("mode", "fast");
    return settings.Finish().ok() ? ToText(settings.resolved()) : ErrorOf(settings.Finish());
  };
  EXPECT_EQ(read(R"({"Head-Count": 2.0})"), R"({"head_count":2,"mode":"fast"})");
  EXPECT_EQ(read(R"({"head_count": 9})"), "mine.head_count must be a number from 1 to 8, not 9");
  EXPECT_THAT(read(R"({"head_count": 2.5})"), HasSubstr("a whole number"));
  EXPECT_THAT(read(R"({"mode": 1})"), HasSubstr("must be text"));
  EXPECT_THAT(read(R"({"mod": "slow"})"), HasSubstr(R"(did you mean "mode"?)"));
  EXPECT_THAT(read("true"), HasSubstr("must be a mapping"));
}

}  // namespace
}  // namespace troupe
