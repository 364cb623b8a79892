package io.belfry.monitor.store.format;

import org.jspecify.annotations.Nullable;

/** A later release wrote this record. It is not damaged, so it must not be deleted or replaced. */
public final class LaterReleaseException extends RuntimeException {
  private static final long serialVersionUID = 1;

  LaterReleaseException(@Nullable Throwable cause) {
    super("the stored state is from a later release of Belfry; upgrade this process", cause);
  }
}
