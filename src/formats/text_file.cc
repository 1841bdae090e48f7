#include "formats/text_file.h"

#include "base/ascii.h"
#include "base/error.h"
#include "formats/encoding.h"
#include "formats/path.h"

namespace samovar {

std::string read_text_file(const FileStage& files, std::string_view name) {
  const std::string content = files.read(local_path(name));
  std::string_view bytes = content;
  Encoding encoding = Encoding::after_mark(bytes, "");
  Buffer text;
  encoding.decode(bytes, true, text);
  if (!is_valid_utf8(text.view())) {
    throw Error(
        "File {} is not in {}. Kettle would read the odd bytes as U+FFFD. Save it as UTF-8, or set "
        "-Dfile.encoding in PENTAHO_DI_JAVA_OPTIONS.",
        name, encoding.name());
  }
  return ascii::replaced(text.view(), "\r\n", "\n");
}

}  // namespace samovar
