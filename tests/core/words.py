from invoke.parser import Parser, ParserContext

from jetfarm.cli.words import contexts_by_name, spelled_out
from jetfarm.tasks import namespace


def parsed(words):
    """The arguments as the task would get them."""
    (call,) = Parser(namespace.to_contexts()).parse_argv(
        spelled_out(words, contexts_by_name(namespace), ParserContext())
    )
    return call
