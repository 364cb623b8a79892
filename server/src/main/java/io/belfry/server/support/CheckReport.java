package io.belfry.server.support;

import io.belfry.push.support.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** What {@code belfry check} found when it tried each service that the configuration names. */
public final class CheckReport {
  /**
   * One service's outcome.
   *
   * @param warning whether it works, but perhaps not as it was meant to
   */
  public record Finding(String service, boolean ok, boolean warning, String detail) {}

  private final List<Finding> findings = new ArrayList<>();

  /**
   * Runs a check, which must end within seconds and change nothing. It returns what it found, or
   * throws a {@link UserException}.
   */
  public void attempt(String service, Callable<String> attempt) {
    try {
      findings.add(new Finding(service, true, false, attempt.call()));
    } catch (UserException e) {
      fail(service, String.valueOf(e.getMessage()));
    } catch (Exception e) {
      fail(service, Failures.describe(e));
    }
  }

  public void warn(String service, String detail) {
    findings.add(new Finding(service, true, true, detail));
  }

  public void fail(String service, String detail) {
    findings.add(new Finding(service, false, false, detail));
  }

  public List<Finding> findings() {
    return List.copyOf(findings);
  }
}
