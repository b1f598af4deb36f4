"""The provider's own database. Nothing here knows of Surefoot."""

import hashlib
import secrets
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from sqlalchemy import ForeignKey, Numeric, create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, sessionmaker

PRICES = {"Basic": Decimal("30.00"), "Plus": Decimal("45.00"), "Giga": Decimal("60.00")}


class Table(DeclarativeBase):
    type_annotation_map = {Decimal: Numeric(10, 2)}


class Customer(Table):
    __tablename__ = "customers"

    id: Mapped[str] = mapped_column(primary_key=True)
    salt: Mapped[bytes]
    password_hash: Mapped[bytes]
    is_staff: Mapped[bool] = mapped_column(default=False)
    phone: Mapped[str] = mapped_column(default="")
    address: Mapped[str] = mapped_column(default="")
    plan: Mapped[str] = mapped_column(default="Basic")
    status: Mapped[str] = mapped_column(default="active")
    paused_months: Mapped[int] = mapped_column(default=0)
    discount: Mapped[int] = mapped_column(default=0)


class OneTimeCode(Table):
    """The latest code that a customer was sent. Only its hash is kept."""

    __tablename__ = "one_time_codes"

    customer_id: Mapped[str] = mapped_column(ForeignKey(Customer.id), primary_key=True)
    salt: Mapped[bytes]
    code_hash: Mapped[bytes]
    expires: Mapped[datetime]
    tries_left: Mapped[int]


class Invoice(Table):
    __tablename__ = "invoices"

    id: Mapped[str] = mapped_column(primary_key=True)
    customer_id: Mapped[str] = mapped_column(ForeignKey(Customer.id))
    issued: Mapped[date]
    total: Mapped[Decimal]


class Refund(Table):
    """The bank's side of a refund, which stays pending until its webhook comes."""

    __tablename__ = "refunds"

    reference: Mapped[str] = mapped_column(primary_key=True)
    invoice_id: Mapped[str] = mapped_column(ForeignKey(Invoice.id))
    amount: Mapped[Decimal]
    status: Mapped[str] = mapped_column(default="pending")


class Visit(Table):
    __tablename__ = "visits"

    customer_id: Mapped[str] = mapped_column(ForeignKey(Customer.id), primary_key=True)
    starts: Mapped[datetime] = mapped_column(unique=True)


class Login(Table):
    """The hash of a browser's cookie. A guest has one too, under an id of their own."""

    __tablename__ = "logins"

    token: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[str]


def now() -> datetime:
    """The provider works in one time zone, which is the server's."""
    return datetime.now().astimezone().replace(tzinfo=None)


def hashed(secret: str, salt: bytes) -> bytes:
    """A slow hash, since passwords and six-digit codes are few enough to try them all."""
    return hashlib.scrypt(secret.encode(), salt=salt, n=2**14, r=8, p=1)


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def open_records(url: str) -> sessionmaker[Session]:
    """Connect, and fill an empty database with two customers and a colleague."""
    engine = create_engine(url)
    Table.metadata.create_all(engine)
    records = sessionmaker(engine)
    with records.begin() as db:
        if db.get(Customer, "ann") is None:
            _fill(db)
    return records


def _fill(db: Session) -> None:
    for account in [
        Customer(id="ann", phone="555-0101", address="3 Mill Lane", plan="Plus"),
        Customer(id="bob", phone="555-0102", address="9 Quay Road", discount=20),
        Customer(id="kim", is_staff=True),
    ]:
        account.salt = secrets.token_bytes(16)
        account.password_hash = hashed("demo", account.salt)
        db.add(account)
    db.flush()
    today = now().date()
    for id, owner, days, total in [
        ("INV-1001", "ann", 35, "120.00"),
        ("INV-1002", "ann", 5, "45.00"),
        ("INV-2001", "bob", 5, "24.00"),
    ]:
        issued = today - timedelta(days)
        db.add(Invoice(id=id, customer_id=owner, issued=issued, total=Decimal(total)))
    db.add(Visit(customer_id="ann", starts=datetime.combine(today + timedelta(9), time(9))))
    db.add(Visit(customer_id="bob", starts=datetime.combine(today + timedelta(1), time(13))))
