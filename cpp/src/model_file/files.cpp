#include <cerrno>
#include <cstdio>
#include <random>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include "classifiers/selector.hpp"
#include "core/checks.hpp"
#include "lpdcs/model.hpp"
#include "model_file/envelope.hpp"

namespace lpdcs {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

#ifdef _WIN32
File open(const fs::path& path, bool create) {
  return File(_wfopen(path.c_str(), create ? L"wbx" : L"rb"));
}
int sync_to_disk(std::FILE* file) { return _commit(_fileno(file)); }
#else
File open(const fs::path& path, bool create) {
  return File(std::fopen(path.c_str(), create ? "wbx" : "rb"));
}
int sync_to_disk(std::FILE* file) { return fsync(fileno(file)); }
#endif

[[noreturn]] void fail(const char* action, const fs::path& path, int code) {
  throw fs::filesystem_error(action, path, std::error_code(code, std::generic_category()));
}

// The old file stays whole until the new one is complete and on disk.
void replace_file(const fs::path& path, const std::string& bytes) {
  constexpr const char* kAction = "cannot save the model";
  const fs::path target = fs::weakly_canonical(path);
  const fs::file_status old = fs::status(target);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    fail(kAction, path, fs::is_directory(old) ? EISDIR : EINVAL);
  }
  const fs::path draft =
      target.parent_path() / (".lpdcs-" + std::to_string(std::random_device()()) + ".tmp");
  File file = open(draft, true);
  if (!file) fail(kAction, path, errno);
  try {
    if (fs::exists(old)) fs::permissions(draft, old.permissions());
    if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
        std::fflush(file.get()) != 0 || sync_to_disk(file.get()) != 0) {
      fail(kAction, path, errno);
    }
    file.reset();
    fs::rename(draft, target);
  } catch (...) {
    file.reset();
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

void require_self_contained(const Model& model) {
  const auto* selector = dynamic_cast<const Selector*>(&model.classifier());
  if (selector == nullptr) return;
  const std::optional<std::size_t> hosted = selector->state().pool.engine().first_hosted();
  require(!hosted, "a model file holds no code, and member ", hosted.value_or(0),
          " lives outside the engine");
  require(!selector->host_scores(),
          "a model file holds no code, and the competence rule lives outside the engine");
}

}  // namespace

void Model::save(const fs::path& path) const {
  require_self_contained(*this);
  replace_file(path, to_bytes());
}

Model Model::load(const fs::path& path) {
  constexpr const char* kAction = "cannot load the model";
  const std::uintmax_t size = fs::file_size(path);
  const File file = open(path, false);
  if (!file) fail(kAction, path, errno);
  Buffer<char> bytes;
  const auto read_up_to = [&](std::size_t end) {
    const std::size_t begin = bytes.size();
    bytes.resize(end);
    if (end != begin && std::fread(&bytes[begin], 1, end - begin, file.get()) != end - begin) {
      fail(kAction, path, EIO);
    }
    return std::string_view(bytes.data(), bytes.size());
  };
  check_header(read_up_to(std::min<std::uintmax_t>(size, kHeaderBytes)), size);
  Model model = from_bytes(read_up_to(size));
  require_self_contained(model);
  return model;
}

}  // namespace lpdcs
