"""A user's own bot, in `models/bots`. What it costs its owner is unknown, and not counted."""

from evoemo.errors import InputError
from evoemo.models.backends.backend import Backend
from evoemo.models.bots.bot import Bot
from evoemo.models.bots.settings import BotSettings
from evoemo.plugins import code_digest


class BotBackend(Backend):
    def open(self, place: str, timeout: float, *, embedding: bool = False) -> Bot:
        if not isinstance(bot := self.settings, BotSettings):
            raise InputError(f"{place}.model can't name a bot. Describe it in a side's http, or name it in its bot.")
        if bot.http:
            from evoemo.models.bots.http import HttpBot

            return HttpBot(bot, bot.http, place, timeout)
        from evoemo.models.bots.function import FunctionBot

        return FunctionBot(bot, bot.function or "", place, timeout)

    def identity(self) -> tuple[object, ...]:
        """All that can be seen of it from here. The `name` of its side stands for the rest."""
        bot = self.settings
        assert isinstance(bot, BotSettings)
        http = bot.http and bot.http.model_dump(exclude={"ca_file"})
        return http, bot.function and (bot.function, code_digest(bot.function))
