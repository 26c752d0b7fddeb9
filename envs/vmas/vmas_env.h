// Makes an Environment of a Task.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/status.h"
#include "envs/environment.h"
#include "envs/params.h"
#include "envs/vmas/task.h"
#include "troupe/v1/vmas.pb.h"

namespace troupe::vmas {

// A continuous action is a vector within the task's range. A discrete one is 3 x + y, where on each
// axis 0 is nothing, 1 the least and 2 the most.
std::unique_ptr<Environment> MakeVmasEnv(std::string_view name, std::string resolved_params,
                                         const v1::VmasParams& common, Setup setup,
                                         std::unique_ptr<Task> task);

// For a task that is constructed from its own `Params` message.
template <typename TaskType, typename Params>
MadeEnvironment Make(std::string_view name, std::string_view params) {
  Params own;
  v1::VmasParams common;
  common.set_max_steps(TaskType::kMaxSteps);
  TROUPE_ASSIGN_OR_RETURN(std::string resolved, BindParams(params, {&own, &common}));
  auto task = std::make_unique<TaskType>(own);
  TROUPE_ASSIGN_OR_RETURN(Setup setup, task->MakeSetup());
  return MakeVmasEnv(name, std::move(resolved), common, std::move(setup), std::move(task));
}

}  // namespace troupe::vmas
