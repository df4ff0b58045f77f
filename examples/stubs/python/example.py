"""Gives a customer a mobile number, keeps her other numbers, and reads her record back.

    example.py [HOST:PORT]
"""
import sys

import grpc  # type: ignore[import]

from ingot.v1.entity_pb2 import Entity, Outcome
from ingot.v1.hub_service_pb2 import (GetRecordRequest, GetRecordResponse, IncorporateRequest,
                                      IncorporateResponse)
from ingot.v1.hub_service_pb2_grpc import HubServiceStub
from ingot.v1.value_pb2 import COLLECTION_OP_UPSERT, Collection, Item, Value

TIMEOUT_SECONDS = 30


def new_mobile_number() -> IncorporateRequest:
    mobile = Item(fields={"kind": Value(text="mobile"), "number": Value(text="555-0142")})
    return IncorporateRequest(
        domain="customer",
        request_id="crm-change-1001",  # Names the change, so a repeat takes no effect.
        entities=[Entity(source="crm", id="42", fields={
            "name": Value(text="Ada Byron"),
            "phones": Value(collection=Collection(op=COLLECTION_OP_UPSERT, items=[mobile])),
        })])


def run(hub: HubServiceStub) -> None:
    written: IncorporateResponse = hub.Incorporate(new_mobile_number(), timeout=TIMEOUT_SECONDS)
    # The call succeeds even if an entity is not taken in.
    for result in written.results:
        if result.HasField("problem"):
            sys.exit(result.problem.message)
        print(Outcome.Name(result.outcome))

    read: GetRecordResponse = hub.GetRecord(GetRecordRequest(domain="customer", ref="crm:42"),
                                            timeout=TIMEOUT_SECONDS)
    print(read.record.fields["name"].text)
    for phone in read.record.fields["phones"].collection.items:
        print(f"{phone.fields['kind'].text}: {phone.fields['number'].text}")


if __name__ == "__main__":
    with grpc.insecure_channel(sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:7744") as channel:
        try:
            run(HubServiceStub(channel))
        except grpc.RpcError as error:
            sys.exit(f"{error.code().name}: {error.details()}")
