"""A SQLAlchemy session as `deps`. It commits before the ledger records a success."""

from sqlalchemy import Engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, sessionmaker

from surefoot import Agent, Context, tool


class Table(DeclarativeBase):
    pass


class Voucher(Table):
    __tablename__ = "vouchers"

    key: Mapped[str] = mapped_column(primary_key=True)
    customer: Mapped[str] = mapped_column(unique=True)


def was_issued(ctx: Context) -> bool:
    return ctx.deps.get(Voucher, ctx.idempotency_key) is not None


@tool(examples=["send me a voucher", "can I have a welcome voucher"], verify=was_issued)
def issue_voucher(ctx: Context) -> None:
    """Use to give the customer their one welcome voucher."""
    ctx.deps.add(Voucher(key=ctx.idempotency_key, customer=ctx.user_id))


def build_agent(engine: Engine, db: str) -> Agent:
    sessions = sessionmaker(engine)
    return Agent([issue_voucher], db=db, deps=lambda user_id: sessions.begin())
