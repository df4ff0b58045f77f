// A file system for LevelDB that fails or waits when a test tells it to.
#pragma once

#include <leveldb/env.h>

#include <functional>
#include <memory>
#include <string>
#include <utility>

namespace ingot::storage {

class FaultyEnv final : public leveldb::EnvWrapper {
 public:
  // Runs before the operation, which fails if this does. A failed append writes half its bytes.
  using Hook = std::function<leveldb::Status()>;

  static leveldb::Status Pass() { return {}; }
  static leveldb::Status DiskFull() { return leveldb::Status::IOError("No space left on device"); }
  static leveldb::Status Broken() { return leveldb::Status::IOError("Input/output error"); }

  FaultyEnv() : EnvWrapper(leveldb::Env::Default()) {}

  leveldb::Status NewWritableFile(const std::string& path, leveldb::WritableFile** out) override {
    leveldb::Status status = target()->NewWritableFile(path, out);
    if (status.ok()) *out = new FaultyFile(*this, std::unique_ptr<leveldb::WritableFile>(*out));
    return status;
  }

  Hook on_append = Pass;
  Hook on_sync = Pass;

 private:
  class FaultyFile final : public leveldb::WritableFile {
   public:
    FaultyFile(const FaultyEnv& env, std::unique_ptr<WritableFile> file)
        : env_(env), file_(std::move(file)) {}

    leveldb::Status Append(const leveldb::Slice& bytes) override {
      leveldb::Status fault = env_.on_append();
      if (fault.ok()) return file_->Append(bytes);
      file_->Append({bytes.data(), bytes.size() / 2});
      return fault;
    }

    leveldb::Status Sync() override {
      const leveldb::Status fault = env_.on_sync();
      return fault.ok() ? file_->Sync() : fault;
    }

    leveldb::Status Flush() override { return file_->Flush(); }
    leveldb::Status Close() override { return file_->Close(); }

   private:
    const FaultyEnv& env_;
    std::unique_ptr<WritableFile> file_;
  };
};

}  // namespace ingot::storage
