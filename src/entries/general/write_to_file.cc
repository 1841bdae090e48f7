#include "engine/entry.h"
#include "formats/file_stage.h"
#include "formats/path.h"
#include "value/convert.h"

namespace samovar {
namespace {

class WriteToFile : public Entry {
  void declare(Declaration& o) override {
    o("filename", file_, "File name", "The file to write.").names(Role::Path);
    o("createParentFolder", creates_folder_, "Create parent folder", "Otherwise a missing folder fails the entry.");
    o("appendFile", appends_, "Append file", "Keep what the file holds.");
    o("content", content_, "Text", "What to write.").variables();
    o("encoding", encoding_, "Encoding", "Empty for the default, UTF-8.").variables();
  }

  Effect effect() const override { return Effect::Undoable; }

  void run(Result& result) override {
    const std::filesystem::path path = local_path(file_);
    const Value bytes =
        Converter({.type = Type::String, .encoding = encoding_}, Type::Binary).convert(Value::text(content_));
    FileStage& files = context().files();
    if (creates_folder_) files.create_folder(path.parent_path());
    FileWriter writer = appends_ ? files.append(path) : files.create(path);
    if (!bytes.is_null()) writer.write(bytes.text());
    result.success = true;
  }

  std::string file_, content_, encoding_;
  bool creates_folder_ = false, appends_ = false;
};

const RegisterEntry<WriteToFile> kType({
    .id = "WRITE_TO_FILE",
    .name = "Write to file",
    .category = "File management",
    .help = "Writes or appends a text to a file.",
});

}  // namespace
}  // namespace samovar
