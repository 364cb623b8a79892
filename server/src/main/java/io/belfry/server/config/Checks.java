package io.belfry.server.config;

import io.belfry.server.support.UserException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** What {@code belfry check} found when it tried each service that the configuration names. */
public final class Checks {
  /**
   * One service's outcome.
   *
   * @param warning whether it works, but perhaps not as it was meant to
   */
  public record Finding(String service, boolean ok, boolean warning, String detail) {
    public Finding(String service, boolean ok, String detail) {
      this(service, ok, false, detail);
    }
  }

  private final List<Finding> findings = new ArrayList<>();

  /**
   * Runs an attempt that answers within seconds and changes nothing. It returns what it saw, or
   * throws a {@link UserException}.
   */
  public void attempt(String service, Callable<String> attempt) {
    try {
      findings.add(new Finding(service, true, attempt.call()));
    } catch (Exception e) {
      findings.add(new Finding(service, false, UserException.reason(e)));
    }
  }

  public void warn(String service, String detail) {
    findings.add(new Finding(service, true, true, detail));
  }

  public void fail(String service, String detail) {
    findings.add(new Finding(service, false, detail));
  }

  public List<Finding> findings() {
    return List.copyOf(findings);
  }
}
