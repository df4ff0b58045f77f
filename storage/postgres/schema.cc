#include "storage/postgres/schema.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "storage/data_folder.h"

namespace ingot::storage::postgres {
namespace {

// The lock lets several nodes start at once.
constexpr char kSchema[] = R"(
SELECT pg_advisory_xact_lock(hashtext('ingot'));

CREATE TABLE IF NOT EXISTS ingot_hub (format bigint PRIMARY KEY);

CREATE TABLE IF NOT EXISTS ingot_nodes (
  id bigint PRIMARY KEY,
  address text NOT NULL,         -- Empty if it takes no calls from others.
  expires timestamptz NOT NULL,  -- The end of its lease.
  pins jsonb NOT NULL            -- The oldest sequence that it reads, by store.
);

CREATE TABLE IF NOT EXISTS ingot_stores (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text NOT NULL,
  draft bigint NOT NULL,              -- 0, unless it is being built aside.
  owner bigint NOT NULL DEFAULT 0,    -- The node that writes to it.
  heir bigint NOT NULL DEFAULT 0,     -- A node that has asked for it.
  epoch bigint NOT NULL DEFAULT 0,    -- Rises with each change of owner.
  sequence bigint NOT NULL,
  published bigint NOT NULL,          -- The last commit that was not an interim one.
  horizon bigint NOT NULL DEFAULT 0,  -- No earlier sequence can be read.
  noted bigint NOT NULL DEFAULT 0,    -- What was published at noted_at: the next horizon.
  noted_at timestamptz NOT NULL DEFAULT now(),
  UNIQUE (name, draft)
);

-- The index is not unique, so that the unfinished commit of a paused node blocks no other.
CREATE OR REPLACE FUNCTION ingot_create(new_name text, new_draft bigint, start bigint)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE store bigint;
BEGIN
  INSERT INTO ingot_stores (name, draft, sequence, published)
    VALUES (new_name, new_draft, start, start) ON CONFLICT DO NOTHING RETURNING id INTO store;
  IF store IS NULL THEN
    RETURN (SELECT id FROM ingot_stores WHERE name = new_name AND draft = new_draft);
  END IF;
  EXECUTE format('CREATE TABLE %1$I (sequence bigint NOT NULL, key bytea NOT NULL, value bytea);
                  ALTER TABLE %1$I ALTER value SET STORAGE EXTERNAL;
                  CREATE INDEX ON %1$I (key, sequence DESC)', 'ingot_rows_' || store);
  RETURN store;
END $$;

-- Drops one draft, or with 0 all of them.
CREATE OR REPLACE FUNCTION ingot_drop_draft(old_draft bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE store bigint;
BEGIN
  FOR store IN DELETE FROM ingot_stores WHERE draft <> 0 AND old_draft IN (0, draft) RETURNING id
  LOOP
    EXECUTE format('DROP TABLE %I', 'ingot_rows_' || store);
  END LOOP;
END $$;

-- The fence, and the last statement of each commit.
CREATE OR REPLACE FUNCTION ingot_advance(store bigint, held bigint, expected bigint,
                                         reached bigint, interim boolean)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  UPDATE ingot_stores
    SET sequence = reached, published = CASE WHEN interim THEN published ELSE reached END
    WHERE id = store AND epoch = held AND sequence = expected;
  IF NOT FOUND THEN
    RAISE 'another writer got in: the store is at sequence %, and was to be at %',
      (SELECT sequence FROM ingot_stores WHERE id = store), expected USING ERRCODE = 'IN001';
  END IF;
END $$;

-- Being stable, it sees the horizon as of the same moment as the query that calls it.
CREATE OR REPLACE FUNCTION ingot_readable(store bigint, wanted bigint)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  PERFORM FROM ingot_stores WHERE id = store AND wanted BETWEEN horizon AND sequence;
  IF NOT FOUND THEN
    RAISE 'the moment that this read began at is no longer kept; try again' USING ERRCODE = 'IN002';
  END IF;
  RETURN true;
END $$;
)";

}  // namespace

absl::Status PrepareSchema(Link& link, IfMissing if_missing) {
  ASSIGN_OR_RETURN(const int missing, link.Script("SELECT WHERE to_regclass('ingot_hub') IS NULL"));
  if (missing != 0) {
    if (if_missing == IfMissing::kFail) {
      return absl::NotFoundError("there is no hub in that database; apply a model first");
    }
    RETURN_IF_ERROR(link.Script(absl::StrCat(kSchema, "INSERT INTO ingot_hub VALUES (",
                                             kFormatVersion, ") ON CONFLICT DO NOTHING"))
                        .status());
  }
  ASSIGN_OR_RETURN(const Rows format, link.Query("SELECT max(format) FROM ingot_hub"));
  if (format.Number(0, 0) == kFormatVersion) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the hub in that database has format ", format.Number(0, 0),
                   ", and this version of Ingot reads format ", kFormatVersion));
}

std::string TableOf(int64_t store) { return absl::StrCat("ingot_rows_", store); }

// Any write will do: a standby takes the log in order.
absl::Status AwaitStandby(Link& link) {
  return link.Query("UPDATE ingot_hub SET format = format").status();
}

}  // namespace ingot::storage::postgres
