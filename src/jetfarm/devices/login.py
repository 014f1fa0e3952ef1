"""Proving who we are: the agent's keys, key files, then a password."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

import paramiko
from cryptography.exceptions import UnsupportedAlgorithm
from paramiko.pkey import UnknownKeyType

from jetfarm.devices.prompts import PASSWORD_VARIABLE, Prompts
from jetfarm.devices.ssh_config import Hop
from jetfarm.errors import UsageError


def log_in(transport: paramiko.Transport, hop: Hop, prompts: Prompts) -> None:
    """Raises EOFError if the link drops, which paramiko reports like a refusal."""
    unusable: list[str] = []
    with closing(paramiko.Agent()) as agent:
        for key in _keys(hop, agent, prompts, unusable):
            if _accepts(transport, transport.auth_publickey, hop.user, key):
                return
    offered = _methods(transport, hop.user)
    password = prompts.password(hop.login) if {"password", "keyboard-interactive"} & set(offered) else None
    if transport.is_authenticated() or (password and _accepts(transport, transport.auth_password, hop.user, password)):
        return
    what = "the password" if password else "every key"
    other = f", or set {PASSWORD_VARIABLE}" if offered != ["publickey"] else ""
    raise UsageError(
        " ".join([f"{hop.login} refused {what}.", *unusable]),
        "Check the user's name, which is this PC's unless USER@HOST or the config gives one. "
        f"Name a key that the board accepts (`--key`, IdentityFile or ssh-add){other}.",
    )


def _accepts(transport: paramiko.Transport, attempt: Callable[..., object], *arguments: object) -> bool:
    with suppress(paramiko.SSHException):
        attempt(*arguments)
    if not transport.is_active():
        raise EOFError("it hung up during the login (after too many keys? Name one with `--key`)")
    return transport.is_authenticated()


def _methods(transport: paramiko.Transport, user: str) -> list[str]:
    try:
        return transport.auth_none(user)
    except paramiko.BadAuthenticationType as refusal:
        return list(refusal.allowed_types)


def _keys(hop: Hop, agent: paramiko.Agent, prompts: Prompts, unusable: list[str]) -> Iterator[paramiko.PKey]:
    """Lazily, so that no passphrase is asked for once a key has worked. Servers hang up after six, so ours go first."""
    named = " ".join(_public_text(path) for path in hop.keys).split()
    in_agent = {key.get_base64(): key for key in agent.get_keys()}
    yield from (key for text, key in in_agent.items() if text in named)
    locked = []
    for path in filter(Path.is_file, hop.keys):
        try:
            yield _load(path, None)
        except TypeError:
            locked.append(path)
        except ValueError:
            unusable.append(f"{path} is not a private key that can be read.")
    if not hop.identities_only:
        yield from (key for text, key in in_agent.items() if text not in named)
    for path in locked:
        try:
            yield _load(path, prompts.passphrase(str(path)))
        except (TypeError, ValueError):
            unusable.append(f"{path} is locked by a passphrase: load it with ssh-add.")


def _load(path: Path, passphrase: str | None) -> paramiko.PKey:
    """TypeError for a key that needs a passphrase, and ValueError for any other fault."""
    try:
        # It is annotated as taking a str, but hands it to `cryptography`, which takes only bytes.
        return paramiko.PKey.from_path(path, passphrase.encode() if passphrase else None)  # type: ignore[arg-type]
    except (paramiko.SSHException, UnknownKeyType, UnsupportedAlgorithm) as error:
        raise ValueError(error) from None


def _public_text(path: Path) -> str:
    public = path if path.suffix == ".pub" else path.with_name(f"{path.name}.pub")
    return public.read_text(errors="replace") if public.is_file() else ""
