#include <cmath>
#include <functional>
#include <set>

#include "absl/strings/str_replace.h"
#include "core/json.h"
#include "core/trajectory_check.h"
#include "envs/registry.h"
#include "play/evaluate.h"
#include "play/exploitability.h"
#include "play/rollout.h"
#include "tests/support/games.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::SizeIs;

// What every environment must do. Registering one is enough to put it here.
struct Subject {
  std::string name;
  std::function<std::unique_ptr<Environment>()> make;
};

void PrintTo(const Subject& subject, std::ostream* out) { *out << subject.name; }

std::vector<Subject> Subjects() {
  std::vector<Subject> subjects = {
      {"turns", MakeTurnGame}, {"aim", MakeAimGame}, {"scouts", MakeScoutGame}};
  subjects.push_back({"plugin", [] {
                        return Must(
                            MakeEnvironment("plugin:" + std::filesystem::canonical("/proc/self/exe")
                                                            .replace_filename("librendezvous.so")
                                                            .string(),
                                            "{}"));
                      }});
  subjects.push_back(
      {"repeated_uneven_table", [] {
         return Must(MakeEnvironment(
             "matrix/table",
             R"({"max_cycles": 5, "players": 3, "payoffs": [[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 0], [1, [1, 2, 3]]]]})"));
       }});
  subjects.push_back({"commons_in_rgb", [] {
                        return Must(
                            MakeEnvironment("social/commons_harvest",
                                            R"({"max_cycles": 50, "players": 2, "view": "rgb"})"));
                      }});
  for (const EnvEntry& entry : RegisteredEnvironments()) {
    const std::string name = absl::StrReplaceAll(entry.name, {{"/", "_"}});
    const char* params = name == "social_commons_harvest" ? R"({"max_cycles": 150})" : "{}";
    subjects.push_back({name, [=] { return Must(entry.make(entry.name, params)); }});
    // The action type that is not the default.
    const bool continuous = !subjects.back().make()->spec().groups[0].action.continuous();
    const std::string other = ToText({{"continuous_actions", continuous}});
    if (!entry.make(entry.name, other).ok()) continue;
    subjects.push_back({name + (continuous ? "_continuous" : "_discrete"),
                        [=] { return Must(entry.make(entry.name, other)); }});
  }
  return subjects;
}

class Conformance : public testing::TestWithParam<Subject> {
 protected:
  static constexpr int kLength = 33;

  static Rollout NewRollout(uint64_t seed = 1) { return {GetParam().make(), seed, kLength}; }

  Trajectory Play(Rollout& rollout, int64_t round, const std::vector<int>& slots) const {
    Trajectory trajectory(spec_);
    Must(rollout.Play(round, slots, RandomLineUp(spec_), trajectory));
    return trajectory;
  }

  std::vector<std::string> Lane(const Trajectory& whole, int lane) const {
    Trajectory slice(spec_);
    slice.Reshape(kLength, {whole.slots[lane]});
    for (int step = 0; step <= kLength; ++step) {
      slice.frames.CopyRows(step, whole.frames, whole.row(step, lane));
      if (step == kLength) break;
      slice.decisions.CopyRows(step, whole.decisions, whole.row(step, lane));
      slice.outcomes.CopyRows(step, whole.outcomes, whole.row(step, lane));
      if (whole.ending(step, lane) == Ending::kNone) continue;
      slice.finals.AppendRows(whole.finals, whole.EpisodeAt({step, lane}));
      slice.episodes.AppendRows(whole.episodes, whole.EpisodeAt({step, lane}));
    }
    return Bytes(slice);
  }

  EnvSpec spec_ = GetParam().make()->spec();
};

TEST_P(Conformance, DescribesItself) {
  EXPECT_FALSE(spec_.version.empty());
  std::set<std::string> agents;
  std::set<std::string> spaces;
  for (const AgentGroup& group : spec_.groups) {
    agents.insert(group.agents.begin(), group.agents.end());
    spaces.insert(Describe(group.observation) + Describe(group.action));
    EXPECT_GT(group.observation.size(), 0);
  }
  EXPECT_THAT(agents, SizeIs(spec_.agent_count()));
  EXPECT_THAT(spaces, SizeIs(spec_.groups.size())) << "alike agents belong in one group";
}

TEST_P(Conformance, GivesValidTrajectoriesWhoseEpisodesEnd) {
  Rollout rollout = NewRollout();
  int64_t episodes = 0;
  for (int64_t round = 0; round < 13; ++round) {
    const Trajectory trajectory = Play(rollout, round, FirstSlots(5));
    ASSERT_OK(CheckTrajectory(spec_, trajectory));
    episodes += trajectory.episodes.rows();
  }
  EXPECT_GE(episodes, 5);
}

TEST_P(Conformance, ItsScriptsTakeValidActions) {
  for (const std::string& script : spec_.scripts) {
    Trajectory trajectory(spec_);
    const LineUp line_up(spec_.agent_count(), Must(ScriptedSeat("script:" + script, {})));
    ASSERT_OK(NewRollout().Play(0, FirstSlots(3), line_up, trajectory));
    ASSERT_OK(CheckTrajectory(spec_, trajectory));
  }
  EXPECT_FALSE(Must(ScriptedSeat("script:absent", {})).CheckFits(spec_, 0).ok());
}

TEST_P(Conformance, WritesEveryColumn) {
  Trajectory dirty(spec_);
  dirty.Reshape(kLength, FirstSlots(3));
  for (Table* table : std::initializer_list<Table*>{&dirty.frames, &dirty.outcomes}) {
    for (Column& column : table->columns()) std::ranges::fill(column.bytes(), std::byte{0x55});
  }
  ASSERT_OK(NewRollout().Play(0, FirstSlots(3), RandomLineUp(spec_), dirty));
  Rollout clean = NewRollout();
  EXPECT_EQ(Bytes(dirty), Bytes(Play(clean, 0, FirstSlots(3))));
}

TEST_P(Conformance, SlotsAndSeedsPlayDifferentEpisodes) {
  Rollout one = NewRollout(1);
  Rollout two = NewRollout(2);
  const Trajectory first = Play(one, 0, {0, 1});
  EXPECT_NE(Lane(first, 0), Lane(first, 1));
  EXPECT_NE(Lane(first, 0), Lane(Play(two, 0, {0}), 0));
}

TEST_P(Conformance, ASlotPlaysTheSameBitsInAnyCompanyAndThroughResizes) {
  Rollout alone = NewRollout();
  Rollout crowded = NewRollout();
  for (int64_t round = 0; const int count : {37, 20, 41}) {
    EXPECT_EQ(Lane(Play(alone, round, {19}), 0), Lane(Play(crowded, round, FirstSlots(count)), 19));
    ++round;
  }
}

TEST_P(Conformance, HasAStateExactlyIfItSaysSo) {
  const std::unique_ptr<Environment> env = GetParam().make();
  Frames frames(spec_);
  frames.Resize(2);
  ASSERT_OK(env->Resize(2));
  ASSERT_OK(env->Reset({{0, 1}, {1, 2}}, {frames, 0}));
  const absl::StatusOr<std::vector<double>> state = env->GetState(0);
  ASSERT_EQ(state.ok(), spec_.Has(Ability::kSetState));
  if (!state.ok()) return;
  ASSERT_OK(env->SetState(1, *state, {frames, 0}));
  for (const Column& column : frames.columns()) {
    EXPECT_EQ(column.bytes().first(column.row_bytes()), column.bytes().last(column.row_bytes()));
  }
  EXPECT_FALSE(env->SetState(1, {1.0}, {frames, 0}).ok());
}

TEST_P(Conformance, DrawsEachLaneExactlyIfItSaysSo) {
  const std::unique_ptr<Environment> env = GetParam().make();
  Frames frames(spec_);
  frames.Resize(3);
  ASSERT_OK(env->Resize(3));
  ASSERT_OK(env->Reset({{0, 1}, {1, 2}, {2, 1}}, {frames, 0}));
  const absl::StatusOr<Picture> picture = env->Draw(0, 301);
  ASSERT_EQ(picture.ok(), spec_.Has(Ability::kRender));
  if (!picture.ok()) return;
  EXPECT_EQ(std::max(picture->width, picture->height), 301);
  EXPECT_TRUE(picture->pixels != Must(env->Draw(1, 301)).pixels);
  EXPECT_TRUE(picture->pixels == Must(env->Draw(2, 301)).pixels);
}

TEST_P(Conformance, HasATreeExactlyIfItSaysSoAndPlaysByIt) {
  const absl::StatusOr<GameTree> tree = GetParam().make()->Tree();
  ASSERT_EQ(tree.ok(), spec_.Has(Ability::kGameTree));
  if (!tree.ok()) return;
  const LineUp line_up = RandomLineUp(spec_);
  const std::vector<double> exact = ExpectedReturns(
      *tree, Realize(*tree, {line_up.begin(), line_up.end()}).value_or(RealizationPlan()));
  constexpr int kEpisodes = 40'000;
  const Episodes episodes = Must(Evaluate(GetParam().make(), line_up, {.episodes = kEpisodes}));
  for (int agent = 0; agent < spec_.agent_count(); ++agent) {
    double sum = 0;
    double squares = 0;
    for (int episode = 0; episode < kEpisodes; ++episode) {
      const double miss = episodes.returns().Row<float>(episode)[agent] - exact[agent];
      sum += miss;
      squares += miss * miss;
    }
    EXPECT_LE(std::abs(sum), 4 * std::sqrt(squares));
  }
}

INSTANTIATE_TEST_SUITE_P(Every, Conformance, testing::ValuesIn(Subjects()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace troupe
