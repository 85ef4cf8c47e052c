"""The shared tables and plots are all that the barreling game needs."""

from cutcard._results.presentation import Presentation

PRESENTATION = Presentation()
