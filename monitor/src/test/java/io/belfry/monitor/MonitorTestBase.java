package io.belfry.monitor;

import io.belfry.testkit.Receiver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Gives each test a {@link MonitorFixture} of its own. They mostly wait, so they run side by side.
 */
@Execution(ExecutionMode.CONCURRENT)
abstract class MonitorTestBase {
  static final String A_DOWN = "firing member-down spiders/a";
  static final String A_BACK = "resolved member-down spiders/a";

  MonitorFixture fixture;
  Receiver hook;

  @BeforeEach
  final void open() throws Exception {
    fixture = new MonitorFixture();
    hook = fixture.hook;
  }

  @AfterEach
  final void close() throws Exception {
    fixture.close();
  }
}
