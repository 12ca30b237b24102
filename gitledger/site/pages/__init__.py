"""What each kind of record adds to the site."""

from gitledger.site.pages import journal, memory, plans, skills

PAGES = (skills.PAGE, plans.PAGE, journal.PAGE, memory.PAGE)
