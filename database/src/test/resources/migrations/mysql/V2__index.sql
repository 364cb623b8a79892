ALTER TABLE messages ADD INDEX messages_by_seq (seq, owner);
