#include "core/process.h"
#include "core/run_directory.h"
#include "core/safetensors.h"
#include "tests/support/testing.h"

namespace troupe {
namespace {

using testing::HasSubstr;

TEST(Safetensors, NoticesEveryFlippedByteAndEveryCut) {
  const Safetensors contents{{{"note", "hi"}}, {{"a", {{2, 1}, {1, 2}}}, {"b", {{0}, {}}}}};
  const std::string bytes = EncodeSafetensors(contents);
  EXPECT_EQ(Must(DecodeSafetensors(bytes)).arrays, contents.arrays);
  EXPECT_EQ(Must(DecodeSafetensors(bytes)).metadata, contents.metadata);
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string flipped = bytes;
    flipped[i] ^= 8;
    EXPECT_TRUE(absl::IsDataLoss(DecodeSafetensors(flipped).status())) << i;
    EXPECT_TRUE(absl::IsDataLoss(DecodeSafetensors(bytes.substr(0, i)).status())) << i;
  }
}

TEST(ReplaceFile, LeavesTheOldContentsWhenTheDiskIsFull) {
  const ScratchFolder folder;
  ASSERT_OK(ReplaceFile(folder.path() / "f", "old"));
  std::filesystem::create_symlink("/dev/full", folder.path() / "f.part");
  EXPECT_THAT(ErrorOf(ReplaceFile(folder.path() / "f", "new")), HasSubstr("No space left"));
  EXPECT_EQ(Must(ReadFile(folder.path() / "f")), "old");
}

TEST(RunDirectory, HasOneOwnerAtATime) {
  const ScratchFolder folder;
  const RunDirectory directory(folder.path() / "run");
  File owner = Must(directory.Claim(absl::ZeroDuration()));
  EXPECT_THAT(ErrorOf(directory.Claim(absl::ZeroDuration())), HasSubstr("in use"));
  owner = File();
  EXPECT_TRUE(directory.Claim(absl::ZeroDuration()).ok());
}

TEST(RunDirectory, RefusesOthersFilesAndNewerFormats) {
  const ScratchFolder folder;
  const RunDirectory directory(folder.path());
  ASSERT_OK(ReplaceFile(directory.config(), "mine"));
  EXPECT_THAT(ErrorOf(directory.Claim(absl::ZeroDuration())), HasSubstr("would be overwritten"));
  ASSERT_OK(ReplaceFile(folder.path() / "troupe-run", "2\n"));
  EXPECT_THAT(ErrorOf(directory.Claim(absl::ZeroDuration())), HasSubstr("format version"));
}

TEST(AvailableCpus, ObeysAQuotaOnAnAncestorCgroup) {
  const ScratchFolder root;
  if (AvailableCpus(root.path()) < 2) GTEST_SKIP() << "WITH ONE CPU A QUOTA CANNOT SHOW";
  ASSERT_OK(MakeDirectories(root.path() / "proc/self"));
  ASSERT_OK(MakeDirectories(root.path() / "sys/fs/cgroup/jobs/7"));
  ASSERT_OK(ReplaceFile(root.path() / "proc/self/cgroup", "0::/jobs/7\n"));
  ASSERT_OK(ReplaceFile(root.path() / "sys/fs/cgroup/jobs/7/cpu.max", "max 100000\n"));
  EXPECT_GE(AvailableCpus(root.path()), 2);
  ASSERT_OK(ReplaceFile(root.path() / "sys/fs/cgroup/jobs/cpu.max", "50000 100000\n"));
  EXPECT_EQ(AvailableCpus(root.path()), 1);
}

}  // namespace
}  // namespace troupe
