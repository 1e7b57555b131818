"""Creates a table on a Stoa server, then writes and reads a few orders.

The stubs come from Stoa's .proto files; docs/other-languages.md has the command.
A login comes from the environment: ORDERS_DB_TOKEN, or ORDERS_DB_USER and
ORDERS_DB_PASSWORD.
"""

import argparse
import base64
import os
import sys
from pathlib import Path
from typing import Any

import grpc
from stoa.v1.admin_pb2 import AdminRequest, Attribute, Schema
from stoa.v1.services_pb2_grpc import ControlStub, TablesStub
from stoa.v1.tables_pb2 import (
    Condition,
    Edit,
    GetRequest,
    MutateRequest,
    Mutation,
    ScanRequest,
)

TABLE = "orders"


def connect(address: str, tls_ca: Path | None) -> grpc.Channel:
    if tls_ca:
        credentials = grpc.ssl_channel_credentials(tls_ca.read_bytes())
    else:
        # These reach only loopback, so no login crosses a network in the clear.
        credentials = grpc.local_channel_credentials()
    # By default gRPC takes 4 MB in a message, and one cell may hold more.
    options = [("grpc.max_receive_message_length", -1)]
    return grpc.secure_channel(address, credentials, options)


def login() -> list[tuple[str, str]]:
    """The metadata that goes with every call."""
    if token := os.getenv("ORDERS_DB_TOKEN"):
        return [("authorization", f"Bearer {token}")]
    if user := os.getenv("ORDERS_DB_USER"):
        pair = f"{user}:{os.getenv('ORDERS_DB_PASSWORD', '')}".encode()
        return [("authorization", f"Basic {base64.b64encode(pair).decode()}")]
    return []


def create_table(control: ControlStub, **call: Any) -> None:
    state = Schema(name=b"state", attributes=[Attribute(name=b"VERSIONS", value=b"3")])
    schema = Schema(name=TABLE.encode(), families=[state, Schema(name=b"stats")])
    request = AdminRequest(operation=AdminRequest.CREATE_TABLE, schema=schema)
    reply = control.Administer(request, **call)
    code = next(code for code in grpc.StatusCode if code.value[0] == reply.code)
    if code not in (grpc.StatusCode.OK, grpc.StatusCode.ALREADY_EXISTS):
        sys.exit(f"{code.name}: {reply.message.decode()}")


def set_phase(phase: bytes) -> list[Edit]:
    return [
        Edit(kind=Edit.PUT, family=b"state", qualifier=b"phase", value=phase),
        Edit(kind=Edit.INCREMENT, family=b"stats", qualifier=b"changes", number=1),
    ]


def write_orders(tables: TablesStub, **call: Any) -> None:
    for row, phase in [(b"order-1", b"paid"), (b"order-2", b"open")]:
        mutation = Mutation(row=row, edits=set_phase(phase))
        tables.Mutate(MutateRequest(table=TABLE, mutation=mutation), **call)


def ship_paid_orders(tables: TablesStub, **call: Any) -> None:
    is_paid = Condition(family=b"state", qualifier=b"phase", value=b"paid")
    for row in tables.Scan(ScanRequest(table=TABLE, prefix=b"order-"), **call):
        ship = Mutation(row=row.key, conditions=[is_paid], edits=set_phase(b"shipped"))
        reply = tables.Mutate(MutateRequest(table=TABLE, mutation=ship), **call)
        print(row.key.decode(), "shipped" if reply.applied else "is not paid")


def show_order(tables: TablesStub, key: bytes, **call: Any) -> None:
    row = tables.Get(GetRequest(table=TABLE, row=key), **call)
    cells = {cell.qualifier: cell for cell in row.cells}
    phase, changes = cells[b"phase"].value.decode(), cells[b"changes"].number
    print(f"{key.decode()} is {phase} after {changes} changes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", help="host:port of a server")
    parser.add_argument("--tls-ca", type=Path, help="its authority, as a PEM file")
    arguments = parser.parse_args()

    call = {"metadata": login(), "timeout": 60}
    try:
        with connect(arguments.address, arguments.tls_ca) as channel:
            create_table(ControlStub(channel), **call)
            tables = TablesStub(channel)
            write_orders(tables, **call)
            ship_paid_orders(tables, **call)
            show_order(tables, b"order-1", **call)
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")


if __name__ == "__main__":
    main()
