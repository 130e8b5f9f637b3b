-- The pointers that were given. It holds no ids, so a deleted chat leaves nothing here.
CREATE TABLE search_pointers (
    -- A hash of the chat that got the pointer and the chat that it names.
    pair INTEGER PRIMARY KEY
) STRICT;
