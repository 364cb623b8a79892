package io.belfry.server.run;

import io.belfry.server.support.Signals;

/** Takes over SIGTERM and SIGINT once the program has ended, when they only cut a wait short. */
public final class StopSignal {
  private volatile boolean arrived;

  public StopSignal() {
    Signals.STOP.forEach(signal -> Signals.handle(signal, () -> arrived = true));
  }

  public boolean arrived() {
    return arrived;
  }
}
