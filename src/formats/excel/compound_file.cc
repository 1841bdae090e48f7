#include "formats/excel/compound_file.h"

#include <dlfcn.h>

#include <algorithm>
#include <memory>

#include "base/ascii.h"
#include "base/error.h"

namespace samovar::excel {
namespace {

constexpr int kMaxStorageDepth = 16;

/// The calls of libgsf. It is loaded on first use, since it brings GLib and libxml2, which would slow every start.
class Gsf {
  using Bytes = const void*;
  using Object = void*;

  void* library_ = ::dlopen("libgsf-1.so.114", RTLD_NOW);
  template <class Function>
  Function* find(const char* name) const {
    void* symbol = library_ != nullptr ? ::dlsym(library_, name) : nullptr;
    if (symbol == nullptr) throw Error("an .xls workbook needs the library libgsf, which cannot be loaded");
    return reinterpret_cast<Function*>(symbol);
  }

 public:
  Gsf() {
    // What is wrong with a file is reported as an Error, so libgsf's own warnings would only clutter the log.
    using Handler = void(const char*, int, const char*, void*);
    const auto set_handler = find<unsigned(const char*, int, Handler*, void*)>("g_log_set_handler");
    for (const char* domain : std::array<const char*, 3>{nullptr, "libgsf", "libgsf:msole"}) {
      set_handler(domain, ~3, [](const char*, int, const char*, void*) {}, nullptr);
    }
    find<void()>("gsf_init")();
  }

#define SAMOVAR_GSF_CALL(name, ...) std::add_pointer_t<__VA_ARGS__> name = find<__VA_ARGS__>(#name)
  SAMOVAR_GSF_CALL(g_object_unref, void(Object));
  SAMOVAR_GSF_CALL(gsf_input_memory_new, Object(Bytes, std::int64_t, int));
  SAMOVAR_GSF_CALL(gsf_input_size, std::int64_t(Object));
  SAMOVAR_GSF_CALL(gsf_input_read, Bytes(Object, std::size_t, void*));
  SAMOVAR_GSF_CALL(gsf_infile_msole_new, Object(Object, void*));
  SAMOVAR_GSF_CALL(gsf_infile_msole_get_class_id, int(Object, std::uint8_t*));
  SAMOVAR_GSF_CALL(gsf_infile_num_children, int(Object));
  SAMOVAR_GSF_CALL(gsf_infile_name_by_index, const char*(Object, int));
  SAMOVAR_GSF_CALL(gsf_infile_child_by_index, Object(Object, int));
  SAMOVAR_GSF_CALL(gsf_output_memory_new, Object());
  SAMOVAR_GSF_CALL(gsf_output_memory_get_bytes, const char*(Object));
  SAMOVAR_GSF_CALL(gsf_output_size, std::int64_t(Object));
  SAMOVAR_GSF_CALL(gsf_output_write, int(Object, std::size_t, Bytes));
  SAMOVAR_GSF_CALL(gsf_output_close, int(Object));
  SAMOVAR_GSF_CALL(gsf_outfile_msole_new, Object(Object));
  SAMOVAR_GSF_CALL(gsf_outfile_msole_set_class_id, int(Object, const std::uint8_t*));
  SAMOVAR_GSF_CALL(gsf_outfile_new_child, Object(Object, const char*, int));
#undef SAMOVAR_GSF_CALL
};

const Gsf& gsf() {
  static const Gsf calls;
  return calls;
}

using Handle = std::unique_ptr<void, void (*)(void*)>;
Handle own(void* object) { return {object, gsf().g_object_unref}; }

Error bad_container() {
  return Error("the workbook is damaged or was not copied whole: its .xls container is invalid");
}

/// `budget` is what is left of the file's size, which the streams of a sound file cannot exceed.
void load(const Handle& input, CompoundEntry& entry, int depth, std::uint64_t& budget) {
  if (!input || depth > kMaxStorageDepth) throw bad_container();
  const int children = gsf().gsf_infile_num_children(input.get());
  entry.is_storage = children >= 0;
  if (!entry.is_storage) {
    const std::uint64_t size = gsf().gsf_input_size(input.get());
    if (size > budget) throw bad_container();
    budget -= size;
    entry.bytes.resize(size);
    if (size > 0 && gsf().gsf_input_read(input.get(), size, entry.bytes.data()) == nullptr) throw bad_container();
    return;
  }
  gsf().gsf_infile_msole_get_class_id(input.get(), entry.class_id.data());
  for (int index = 0; index < children; ++index) {
    CompoundEntry& child = entry.children.emplace_back();
    if (const char* name = gsf().gsf_infile_name_by_index(input.get(), index)) child.name = name;
    load(own(gsf().gsf_infile_child_by_index(input.get(), index)), child, depth + 1, budget);
  }
}

void store(const CompoundEntry& entry, const Handle& output) {
  bool stored = output != nullptr;
  if (stored && entry.is_storage) {
    gsf().gsf_outfile_msole_set_class_id(output.get(), entry.class_id.data());
    for (const CompoundEntry& child : entry.children) {
      store(child, own(gsf().gsf_outfile_new_child(output.get(), child.name.c_str(), child.is_storage ? 1 : 0)));
    }
  } else if (stored) {
    stored = gsf().gsf_output_write(output.get(), entry.bytes.size(), entry.bytes.data()) != 0;
  }
  if (!stored || gsf().gsf_output_close(output.get()) == 0) throw Error("cannot pack the .xls workbook");
}

}  // namespace

CompoundEntry* CompoundEntry::find(std::string_view child) {
  const auto found = std::ranges::find_if(
      children, [&](const CompoundEntry& entry) { return ascii::equal_ignoring_case(entry.name, child); });
  return found != children.end() ? &*found : nullptr;
}

CompoundEntry read_compound_file(const File& file) {
  // Some programs leave the last sector short.
  constexpr std::uint64_t kSectorBytes = 512;
  std::uint64_t size = (file.size() + kSectorBytes - 1) / kSectorBytes * kSectorBytes;
  std::string bytes(size, '\0');
  file.read_at(0, bytes);
  const Handle memory = own(gsf().gsf_input_memory_new(bytes.data(), std::ssize(bytes), 0));
  CompoundEntry root;
  load(own(gsf().gsf_infile_msole_new(memory.get(), nullptr)), root, 0, size);
  return root;
}

void write_compound_file(const CompoundEntry& root, const WriteBytes& write) {
  const Handle memory = own(gsf().gsf_output_memory_new());
  store(root, own(gsf().gsf_outfile_msole_new(memory.get())));
  write(
      {gsf().gsf_output_memory_get_bytes(memory.get()), static_cast<std::size_t>(gsf().gsf_output_size(memory.get()))});
}

}  // namespace samovar::excel
