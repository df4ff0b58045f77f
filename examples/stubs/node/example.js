// Gives a customer a mobile number, keeps her other numbers, and reads her record back.
//
//   node example.js [HOST:PORT]
import console from "node:console";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";

import { credentials, loadPackageDefinition } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

/** @import { CallOptions, requestCallback } from "@grpc/grpc-js" */
/** @import { ProtoGrpcType } from "./types/hub_service.js" */
/** @import { GetRecordResponse__Output } from "./types/ingot/v1/GetRecordResponse.js" */
/** @import { HubServiceClient } from "./types/ingot/v1/HubService.js" */
/** @import { IncorporateRequest } from "./types/ingot/v1/IncorporateRequest.js" */
/** @import { IncorporateResponse__Output } from "./types/ingot/v1/IncorporateResponse.js" */

/** @type {IncorporateRequest} */
const newMobileNumber = {
  domain: "customer",
  requestId: "crm-change-1001", // Names the change, so a repeat takes no effect.
  entities: [{
    source: "crm",
    id: "42",
    fields: {
      name: { text: "Ada Byron" },
      phones: {
        collection: {
          op: "COLLECTION_OP_UPSERT",
          items: [{ fields: { kind: { text: "mobile" }, number: { text: "555-0142" } } }],
        },
      },
    },
  }],
};

/**
 * @param {string} address
 * @returns {HubServiceClient}
 */
function connect(address) {
  const definition = loadSync("ingot/v1/hub_service.proto", {
    includeDirs: [fileURLToPath(new URL("proto", import.meta.url))],
    longs: String, // A number cannot hold every int64.
    enums: String,
    defaults: true,
    oneofs: true,
  });
  const api = /** @type {ProtoGrpcType} */ (
    /** @type {unknown} */ (loadPackageDefinition(definition)));
  return new api.ingot.v1.HubService(address, credentials.createInsecure());
}

/**
 * Makes a call with a deadline, and gives its answer as a promise.
 * @template Response
 * @param {(options: CallOptions, done: requestCallback<Response>) => void} start
 * @returns {Promise<Response>}
 */
function call(start) {
  return new Promise((resolve, reject) => {
    start({ deadline: Date.now() + 30_000 },
      (error, response) => (response ? resolve(response) : reject(error)));
  });
}

/**
 * @param {HubServiceClient} hub
 * @returns {Promise<void>}
 */
async function run(hub) {
  /** @type {IncorporateResponse__Output} */
  const written = await call((options, done) => hub.incorporate(newMobileNumber, options, done));
  // The call succeeds even if an entity is not taken in.
  for (const result of written.results) {
    if (result.problem) throw new Error(result.problem.message);
    console.log(result.outcome);
  }

  /** @type {GetRecordResponse__Output} */
  const { record } = await call((options, done) =>
    hub.getRecord({ domain: "customer", ref: "crm:42" }, options, done));
  console.log(record?.fields.name.text);
  for (const { fields } of record?.fields.phones.collection?.items ?? []) {
    console.log(`${fields.kind.text}: ${fields.number?.text}`);
  }
}

const hub = connect(process.argv[2] ?? "127.0.0.1:7744");
try {
  await run(hub);
} catch (error) {
  console.error(String(error));
  process.exitCode = 1;
} finally {
  hub.close();
}
