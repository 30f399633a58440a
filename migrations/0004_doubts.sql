-- A record's new fields. They stay null in the records that are there already.

ALTER TABLE records ADD handwritten text, ADD doubts jsonb;
