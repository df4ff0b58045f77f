// The engines that the storage tests run on. PostgreSQL is among them when tests/cluster has
// started one, and names it in INGOT_TEST_POSTGRES.
#pragma once

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "storage/catalog.h"
#include "storage/postgres/catalog.h"
#include "storage/postgres/commits.h"
#include "tests/storage/fixtures.h"

namespace ingot::storage {

inline const char* PostgresUrl() { return std::getenv("INGOT_TEST_POSTGRES"); }

// `engines`, and PostgreSQL if there is one.
inline std::vector<std::string> WithPostgres(std::vector<std::string> engines) {
  if (PostgresUrl() != nullptr) engines.emplace_back("postgres");
  return engines;
}

// An empty catalog.
class Engine {
 public:
  explicit Engine(const std::string& name) {
    if (name == "postgres") {
      const std::string schema = "test_" + std::to_string(postgres::NewId());
      Must(Must(postgres::Link::Connect(PostgresUrl()))->Script("CREATE SCHEMA " + schema));
      url = PostgresUrl() + ("&options=-csearch_path%3D" + schema);
      database = Must(postgres::Database::Open(url, IfMissing::kCreate));
      catalog = postgres::MakeCatalog(*database);
    } else {
      catalog = name == "memory" ? MakeMemoryCatalog()
                                 : Must(OpenDataFolder(folder.path(), IfMissing::kCreate));
    }
  }

  TempFolder folder;
  std::string url;
  std::unique_ptr<postgres::Database> database;
  std::unique_ptr<Catalog> catalog;
};

}  // namespace ingot::storage
