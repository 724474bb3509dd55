#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <random>

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif

#include "classifiers/model.hpp"
#include "model_file/envelope.hpp"

namespace lpdcs {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

[[noreturn]] void fail(const char* action, const fs::path& path, int code) {
  throw fs::filesystem_error(action, path, std::error_code(code, std::generic_category()));
}

#ifdef _WIN32
File open(const fs::path& path, bool create) {
  return File(_wfopen(path.c_str(), create ? L"wbx" : L"rb"));
}
int sync_to_disk(std::FILE* file) { return _commit(_fileno(file)); }
void sync_folder(const fs::path& /*folder*/) {}
bool may_write(const fs::path& path) { return _waccess(path.c_str(), 2) == 0; }
void copy_owner(const fs::path& /*from*/, std::FILE* /*to*/) {}
std::int64_t size_of(std::FILE* file) { return _filelengthi64(_fileno(file)); }
#else
File open(const fs::path& path, bool create) {
  return File(std::fopen(path.c_str(), create ? "wbx" : "rb"));
}
int sync_to_disk(std::FILE* file) { return fsync(fileno(file)); }

// Makes a rename last. The new file is in place either way, and some folders cannot be synced.
void sync_folder(const fs::path& folder) {
  if (const File opened = open(folder, false)) sync_to_disk(opened.get());
}

bool may_write(const fs::path& path) {
  return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0;
}

// Only root may give a file away, but its other users may at least keep their group.
void copy_owner(const fs::path& from, std::FILE* to) {
  struct stat old{};
  if (stat(from.c_str(), &old) != 0) return;
  for (const uid_t owner : {old.st_uid, static_cast<uid_t>(-1)}) {
    if (fchown(fileno(to), owner, old.st_gid) == 0) return;
  }
}

std::int64_t size_of(std::FILE* file) {
  struct stat status{};
  return fstat(fileno(file), &status) == 0 ? status.st_size : -1;
}
#endif

constexpr const char* kCannotSave = "cannot save the model";
constexpr const char* kCannotLoad = "cannot load the model";

// Where the links lead, even if nothing is there yet.
fs::path target_of(const fs::path& path) {
  constexpr int kMostLinks = 40;
  fs::path target = fs::absolute(path);
  for (int links = 0; fs::is_symlink(target); ++links) {
    if (links == kMostLinks) fail(kCannotSave, path, ELOOP);
    target = target.parent_path() / fs::read_symlink(target);
  }
  return target;
}

void require_regular(const char* action, const fs::path& path, const fs::file_status& status) {
  if (!fs::is_regular_file(status)) fail(action, path, fs::is_directory(status) ? EISDIR : EINVAL);
}

// The old file stays whole until the new one is complete and on disk.
void replace_file(const fs::path& path, const std::string& bytes) {
  const fs::path target = target_of(path);
  const fs::file_status old = fs::status(target);
  if (fs::exists(old)) {
    require_regular(kCannotSave, path, old);
    // A rename would replace it whatever its mode, and root may write to anything.
    constexpr auto kAnyWrite =
        fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    if ((old.permissions() & kAnyWrite) == fs::perms::none) fail(kCannotSave, path, EACCES);
    if (!may_write(target)) fail(kCannotSave, path, errno);
  }
  const fs::path draft =
      target.parent_path() / (".lpdcs-" + std::to_string(std::random_device()()) + ".tmp");
  File file = open(draft, true);
  if (!file) fail(kCannotSave, path, errno);
  try {
    if (fs::exists(old)) {
      copy_owner(target, file.get());
      fs::permissions(draft, old.permissions());
    }
    if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
        std::fflush(file.get()) != 0 || sync_to_disk(file.get()) != 0) {
      fail(kCannotSave, path, errno);
    }
    file.reset();
    fs::rename(draft, target);
  } catch (...) {
    file.reset();
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
  sync_folder(target.parent_path());
}

void require_self_contained(const Classifier& classifier) {
  const std::string part = classifier.hosted_part();
  require(part.empty(), "a model file holds no code, and ", part, " lives outside the engine");
}

}  // namespace

void Model::save(const fs::path& path) const {
  require_self_contained(*data_->classifier);
  replace_file(path, to_bytes());
}

Model Model::load(const fs::path& path) {
  // Opening a pipe would wait for a writer.
  const fs::file_status status = fs::status(path);
  if (fs::exists(status)) require_regular(kCannotLoad, path, status);
  const File file = open(path, false);
  // The size is that of the open file, since a save may replace the path at any time.
  const std::int64_t size = file ? size_of(file.get()) : -1;
  if (size < 0) fail(kCannotLoad, path, errno);
  Buffer<char> bytes;
  const auto read_up_to = [&](std::size_t end) {
    const std::size_t begin = bytes.size();
    bytes.resize(end);
    if (end != begin && std::fread(&bytes[begin], 1, end - begin, file.get()) != end - begin) {
      fail(kCannotLoad, path, EIO);
    }
    return std::string_view(bytes.data(), bytes.size());
  };
  check_header(read_up_to(std::min<std::size_t>(size, kHeaderBytes)), size);
  Model model = from_bytes(read_up_to(size));
  require_self_contained(*model.data_->classifier);
  return model;
}

}  // namespace lpdcs
