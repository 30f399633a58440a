-- What lets a run outlast an upgrade, and the run that it was made from.

-- The version of the verdict's rules that all its records follow.
ALTER TABLE runs ADD rules integer GENERATED ALWAYS AS (coalesce((spec->>'rules')::integer, 1)) STORED;
