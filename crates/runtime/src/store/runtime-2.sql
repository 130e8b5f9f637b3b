-- A title's reason becomes a code. One that is not known stays as it is.
UPDATE title_changes SET reason = CASE reason
    WHEN 'key words'            THEN 'key_words'
    WHEN 'first title'          THEN 'first_title'
    WHEN 'followed the subject' THEN 'followed_subject'
    WHEN 'rename-now'           THEN 'rename_now'
    WHEN 'retitle-all'          THEN 'retitle_all'
    WHEN 'set by hand'          THEN 'set_by_hand'
    ELSE reason
END;
