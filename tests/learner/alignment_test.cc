#include "learner/ppo/alignment.h"

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "envs/registry.h"
#include "learner/league/usher.h"
#include "learner/tensors/state.h"
#include "tests/support/cards.h"
#include "tests/support/session.h"

namespace troupe {
namespace {

using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

// Three agents in one slot. An agent acts where it has an advantage other than 0.
struct Step {
  std::array<float, 3> advantages;
  Ending ending = Ending::kNone;
};

class Scene {
 public:
  explicit Scene(const std::string& alignment)
      : plan_(Must(PlanFromYaml("env: {name: matrix/lazy_agent, params: {players: 3}}\n"
                                "algorithm: {name: paa, gamma: 0.5, alignment: {" +
                                alignment + "}}"))) {}

  // The aligned advantages of the transitions that close, by step and then agent. The last step
  // only says who acts next.
  std::vector<float> Round(const std::vector<Step>& steps, bool restarted = false) {
    Batch& batch = batches_.emplace_back(plan_.env);
    Trajectory& round = batch.trajectory;
    round.Reshape(static_cast<int>(steps.size()) - 1, {0});
    *round.lanes.restarted().Row<uint8_t>(0) = restarted ? 1 : 0;
    for (int t = 0; t <= round.steps; ++t) {
      for (int agent = 0; agent < 3; ++agent)
        round.frames.active().Row<uint8_t>(t)[agent] = steps[t].advantages[agent] != 0 ? 1 : 0;
      if (t == round.steps) break;
      // As rewards, they travel with a decision that is left open.
      std::ranges::copy(steps[t].advantages, round.outcomes.reward().Row<float>(t));
      *round.outcomes.ending().Row<Ending>(t) = steps[t].ending;
    }
    round.IndexEndings();
    transitions_.Close(batch);
    const LinkTensors links = DeviceBatch(plan_, batch, at::kCPU).links;
    const Tensor aligned = alignment_.Align(Alignment::Prepare(batch, links), links.reward);
    return ToVector(aligned.masked_select(links.closed.ne(0)));
  }

 private:
  RunPlan plan_;
  std::deque<Batch> batches_;
  Transitions transitions_{plan_.env};
  Alignment alignment_{plan_.config.algorithm()};
};

auto Near(const std::vector<float>& values) { return Pointwise(FloatNear(1e-6), values); }

constexpr Step kFirst = {{2, -4, 8}};
constexpr Step kSecond = {{1, 2, 3}};
constexpr Step kThird = {{-1, 4, 2}};
constexpr Step kLast = {kThird.advantages, Ending::kTruncated};
constexpr Step kAll = {{1, 1, 1}};

TEST(Alignment, DiscountedMatchesAHandWorkedCase) {
  // The past is 0.5 A(0) = 1, -2, 4, and then 0.25 A(0) + 0.5 A(1) = 1, 0, 3.5. The others' sums
  // are 5, 4, 3, and then 6, 1, 3. beta gamma is 1.5.
  EXPECT_THAT(Scene("beta: 3").Round({kFirst, kSecond, kThird, kAll}),
              Near({2, -4, 8, 1 + 7.5, 2 - 12, 3 + 18, -1 + 9, 4, 2 + 15.75}));
  // With a discount of 1 the past is 2, -4, 8, and then 3, -2, 11.
  EXPECT_THAT(Scene("beta: 2, discount: 1").Round({kFirst, kSecond, kThird, kAll}),
              Near({2, -4, 8, 1 + 10, 2 - 16, 3 + 24, -1 + 18, 4 - 2, 2 + 33}));
}

TEST(Alignment, RunningMeanMatchesAHandWorkedCase) {
  // The past is 2, -4, 8, and then 1.5, -1, 5.5.
  EXPECT_THAT(Scene("form: running_mean, beta: 2").Round({kFirst, kSecond, kThird, kAll}),
              Near({2, -4, 8, 1 + 20, 2 - 32, 3 + 48, -1 + 18, 4 - 2, 2 + 33}));
}

TEST(Alignment, ThePastCarriesAcrossRoundsAndEndsWithTheEpisode) {
  for (const char* form : {"form: discounted", "form: running_mean"}) {
    const std::vector<float> whole = Scene(form).Round({kFirst, kSecond, kLast, kAll});
    Scene scene(form);
    std::vector<float> pieces;
    for (const std::vector<Step>& round : {std::vector{kFirst, kAll},
                                           {kSecond, kLast, kFirst, kAll},
                                           {kSecond, kLast, kAll},
                                           {kFirst, kSecond, kLast, kAll}})
      std::ranges::copy(scene.Round(round), std::back_inserter(pieces));
    ASSERT_EQ(pieces.size(), 3 * whole.size());
    for (size_t i = 0; i < pieces.size(); ++i) EXPECT_FLOAT_EQ(pieces[i], whole[i % 9]) << form;

    scene.Round({kFirst, kAll});
    EXPECT_THAT(scene.Round({kFirst, kSecond, kLast, kAll}, /*restarted=*/true), Near(whole));
  }
}

TEST(Alignment, InTurnsTheOthersAreThoseWhoseTransitionsMyActionFallsWithin) {
  Scene scene("form: running_mean, beta: 1");
  // The second agent's last decision stays open, and keeps its past and its other.
  EXPECT_THAT(scene.Round({{{2, 0, 0}}, {{0, 3, 0}}, {{5, 0, 0}}, {{0, 7, 0}}, {{1, 0, 0}}}),
              Near({2, 3, 5 + 2 * 3}));
  EXPECT_THAT(scene.Round({{{1, 0, 0}}, {{0, 2, 0}, Ending::kTerminated}, {{4, 0, 0}}, kAll}),
              Near({7 + 3 * 5, 1 + 3.5 * 7, 2 + 5 * 1, 4}));
}

TEST(Alignment, InTurnsItDoesNotMatterWhereRoundsEnd) {
  // Three in turn from the last to the first, and then two together against one.
  for (const std::vector<int>& order : {std::vector{0b100, 0b010, 0b001}, {0b011, 0b100}}) {
    std::vector<Step> steps(13);
    RandomStream random(1);
    for (size_t t = 0; t < steps.size(); ++t) {
      for (int agent = 0; agent < 3; ++agent) {
        if ((order[t % order.size()] >> agent & 1) != 0)
          steps[t].advantages.at(agent) = random.Normal();
      }
    }
    steps[11].ending = Ending::kTerminated;
    const auto in_rounds_of = [&](int length) {
      Scene scene("beta: 2");
      std::vector<float> all;
      for (auto first = steps.begin(); first + 1 != steps.end(); first += length)
        std::ranges::copy(scene.Round({first, first + length + 1}), std::back_inserter(all));
      std::ranges::sort(all);
      return all;
    };
    for (const int length : {1, 2, 3, 4})
      EXPECT_THAT(in_rounds_of(length), Near(in_rounds_of(12))) << length;
  }
}

Arrays Trained(const std::string& game, const std::string& algorithm, const std::string& more) {
  Session session(Must(MakeEnvironment(game, "{}")),
                  absl::StrCat("rollout: {envs: 8, length: 11}\ntotal_steps: 440\nalgorithm: {",
                               algorithm, "}\n", more));
  session.Train();
  return session.algorithm->Save();
}

TEST(Alignment, ABetaOfZeroGivesExactlyPposWeights) {
  for (const auto& [game, more] : {std::pair("social/coin_game", "model: {recurrent: true}"),
                                   {"social/negotiation", ""},
                                   {"mpe/simple_tag", ""},
                                   {"poker/leduc", ""}}) {
    const Arrays ppo = Trained(game, "name: ippo", more);
    for (const std::string form : {"discounted", "running_mean"}) {
      EXPECT_EQ(Trained(game, "name: paa, alignment: {beta: 0, form: " + form + "}", more), ppo);
      EXPECT_NE(Trained(game, "name: paa, alignment: {form: " + form + "}", more), ppo) << game;
    }
    EXPECT_EQ(Trained(game, "name: mappo, advantage: aligned, alignment: {beta: 0}", more),
              Trained(game, "name: mappo", more));
  }
}

TEST(Alignment, OnlyTheProximalOneClips) {
  const auto policy = [](const std::string& algorithm) {
    return Trained("social/coin_game", "learning_rate: 0.002, epochs: 4, name: " + algorithm, "")
        .at("policy/player/parameters")
        .values;
  };
  EXPECT_THAT(policy("aa"), Pointwise(FloatNear(1e-3), policy("paa, clip: 10")));
  EXPECT_THAT(policy("aa"), testing::Not(Pointwise(FloatNear(1e-3), policy("paa"))));
}

TEST(Alignment, AFrozenOpponentsAdvantagesCountAndItsActionsAreNotLearnt) {
  const auto learn = [](const std::string& beta, float reward, int32_t action) {
    Session session(Must(MakeEnvironment("social/prisoners_dilemma", "{}")),
                    "rollout: {envs: 4, length: 9}\nleague: {matchmaking: uniform}\n"
                    "model: {recurrent: true}\nalgorithm: {name: paa, alignment: {beta: " +
                        beta + "}}");
    const RunPlan& plan = session.plan;
    Trajectory played = session.Play();
    played.outcomes.reward().Row<float>(20)[1] = reward;
    played.decisions.action(0).Row<int32_t>(20)[1] = action;
    Usher(plan, Must(Referee::For("return", plan.env, plan.teams)), 1)
        .Watch(played, Must(Card::From(AnswerOf({{4, {-1, 1}}}), CharterOf(plan))));
    Must(session.Learn(played));
    return session.algorithm->Policies()[0].parameters;
  };
  EXPECT_EQ(learn("1", 0, 0), learn("1", 0, 1));
  EXPECT_NE(learn("1", 0, 0), learn("1", 5, 0));
  EXPECT_EQ(learn("0", 0, 0), learn("0", 5, 1));
}

TEST(Alignment, ItsSettingsAreRefusedWhereTheyWouldBeIgnored) {
  const auto error = [](const std::string& algorithm) {
    return ErrorOf(PlanFromYaml("env: {name: matrix/climbing}\nalgorithm: {" + algorithm + "}"));
  };
  EXPECT_THAT(error("name: ippo, alignment: {beta: 1}"), HasSubstr("aa or paa"));
  EXPECT_THAT(error("name: aa, clip: 0.1"), HasSubstr("no effect"));
  EXPECT_THAT(error("name: aa, alignment: {form: running_mean, discount: 0.5}"),
              HasSubstr("form is discounted"));
  EXPECT_THAT(error("name: ippo, advantage: difference, reward: summed"), HasSubstr("own reward"));
}

TEST(SummedReward, CooperatesWhereTheOwnRewardDefects) {
  for (const auto& [reward, best] : {std::pair("own", -32), {"summed", -16}}) {
    const auto make = [] { return Must(MakeEnvironment("social/prisoners_dilemma", "{}")); };
    Session session(make(),
                    absl::StrCat("rollout: {envs: 32, length: 16}\ntotal_steps: 20000\n",
                                 "algorithm: {name: ippo, gamma: 0.5, reward: ", reward, "}"));
    session.Train();
    EXPECT_EQ(session.GreedyReturn(make()), best);
  }
}

}  // namespace
}  // namespace troupe
