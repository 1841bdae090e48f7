#include "formats/file_stage.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <random>

#include <gtest/gtest.h>

#include "base/error.h"

namespace samovar {
namespace {

namespace fs = std::filesystem;
/// Contents by relative path; a folder's is "/".
using Tree = std::map<std::string, std::string>;

class FileStageTest : public testing::Test {
 protected:
  FileStageTest() {
    std::string name = fs::temp_directory_path() / "stage-XXXXXX";
    root = fs::canonical(mkdtemp(name.data()));
  }
  ~FileStageTest() override { fs::remove_all(root); }

  void put(const std::string& name, std::string_view text) const { std::ofstream(root / name) << text; }
  Tree seen_by(const FileStage& view) const {
    Tree tree;
    for (const auto& [path, status] : view.list_tree(root)) {
      const std::string& content = tree[path.lexically_relative(root)] = status.is_folder() ? "/" : view.read(path);
      EXPECT_EQ(status.size, status.is_folder() ? 0 : content.size());
    }
    return tree;
  }
  Tree on_disk() const { return seen_by(FileStage()); }

  fs::path root;
  FileStage stage;
};

/// Makes one random change to both, if the stage allows it.
void change_at_random(FileStage& stage, const fs::path& root, Tree& model, std::mt19937& random) {
  const std::array<std::string, 7> names{"a", "b", "c", "a/x", "a/y", "b/x", "a/x/z"};
  const std::string &name = names[random() % names.size()], &other = names[random() % names.size()];
  const auto is_file = [&](const std::string& path) { return model.contains(path) && model[path] != "/"; };
  const auto can_write = [&](const std::string& path) {
    const std::string folder = fs::path(path).parent_path();
    return (is_file(path) || !model.contains(path)) && (folder.empty() || (model.contains(folder) && !is_file(folder)));
  };
  const std::string text = std::to_string(random() % 1000);
  const auto choice = random() % 7;
  if (choice == 0) {
    EXPECT_EQ(stage.remove(root / name), model.contains(name));
    std::erase_if(model, [&](const auto& entry) { return entry.first == name || entry.first.starts_with(name + "/"); });
  } else if (!can_write(name)) {
    EXPECT_THROW(stage.create(root / name), Error);
  } else if (choice == 1) {
    stage.create(root / name).write(model[name] = text);
  } else if (choice == 2) {
    stage.append(root / name).write(text);
    model[name] += text;
  } else if (choice <= 4 && is_file(other) && other != name) {
    choice == 3 ? stage.copy(root / other, root / name) : stage.move(root / other, root / name);
    model[name] = model[other];
    if (choice == 4) model.erase(other);
  } else if (choice > 4 && !model.contains(name)) {
    stage.create_folder(root / name);
    model[name] = "/";
  }
}

TEST_F(FileStageTest, AgreesWithAPlainModelBeforeAndAfterCommit) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  Tree model;
  for (int turn = 0; turn < 150; ++turn) {
    const Tree before = model;
    for (int i = 0; i < 5; ++i) change_at_random(stage, root, model, random);
    FileStage nested(&stage);
    Tree nested_model = model;
    for (int i = 0; i < 5; ++i) change_at_random(nested, root, nested_model, random);
    ASSERT_EQ(seen_by(nested), nested_model);
    if (turn % 2 == 0) {
      nested.merge();
      model = nested_model;
    }
    ASSERT_EQ(seen_by(stage), model);
    ASSERT_EQ(on_disk(), before);

    const std::string plan = stage.plan();
    stage.prepare(false);
    if (turn % 5 == 0) {
      FileStage::discard(plan);
      model = before;
    } else {
      // As if a crash had cut the first attempt short.
      FileStage::finish(plan.substr(0, plan.find('\n', random() % (plan.size() + 1))));
      FileStage::finish(plan);
      FileStage::finish(plan);
    }
    ASSERT_EQ(on_disk(), model) << plan;
  }
}

TEST_F(FileStageTest, WritersOpenAtOnceAllKeepTheirBytes) {
  put("log", "0");
  FileWriter first = stage.append(root / "log"), second = stage.append(root / "log");
  second.write("2");
  first.write("1");
  std::ofstream(root / "log", std::ios::app) << "x";
  stage.commit();
  EXPECT_EQ(on_disk(), (Tree{{"log", "0x12"}}));
}

TEST_F(FileStageTest, AReplacedFileKeepsItsModeAndLinks) {
  put("secret", "old");
  put("shared", "old");
  chmod((root / "secret").c_str(), 0600);
  fs::create_symlink("secret", root / "soft");
  fs::create_hard_link(root / "shared", root / "hard");
  stage.create(root / "soft").write("new");
  stage.create(root / "shared").write("n");
  stage.commit();
  EXPECT_EQ(on_disk(), (Tree{{"hard", "n"}, {"secret", "new"}, {"shared", "n"}, {"soft", "new"}}));
  EXPECT_TRUE(fs::is_symlink(root / "soft"));
  EXPECT_EQ(fs::status(root / "secret").permissions(), fs::perms(0600));
}

TEST_F(FileStageTest, DeletesNeitherThroughALinkNorANewcomer) {
  fs::create_directories(root / "kept");
  fs::create_directories(root / "gone");
  put("kept/file", "1");
  put("inbox", "first");
  fs::create_directory_symlink(root / "kept", root / "gone/link");
  stage.remove(root / "gone");
  stage.remove(root / "inbox");
  put("next", "second");
  fs::rename(root / "next", root / "inbox");
  stage.commit();
  EXPECT_EQ(on_disk(), (Tree{{"inbox", "second"}, {"kept", "/"}, {"kept/file", "1"}}));
}

}  // namespace
}  // namespace samovar
