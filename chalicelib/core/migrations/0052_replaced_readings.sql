-- A reading that another of its day has replaced. It comes back if that one is voided.
alter type reading_state add value 'replaced';
