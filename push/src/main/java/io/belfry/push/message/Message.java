package io.belfry.push.message;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A checked message. Its names are distinct users, one topic, or {@link LogRecord#EVERYONE}. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
record Message(LogRecord.Kind kind, List<String> names, @Nullable String id, byte[] data) {}
