package io.belfry.server.watch;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.decide.JobRule;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Language;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RouteCheckTest {
  private static final List<JobRule> EXPORT =
      List.of(new JobRule("export", "nightly", null, Duration.ofDays(1), Duration.ZERO, null));

  private static RouteCheck.Result check(Set<String> groups, Set<AlertKind> kinds, String... seen) {
    return check(List.of(), groups, kinds, seen);
  }

  private static RouteCheck.Result check(
      List<JobRule> jobs, Set<String> groups, Set<AlertKind> kinds, String... seen) {
    var route = new Route(groups, kinds, Duration.ZERO, true, OptionalInt.empty());
    var policy =
        new Policy(
            List.of(GroupRule.plain("dubbo", "/dubbo/*/providers")),
            jobs,
            List.of(new NamedChannel("hook", "webhook", route, null)),
            Tuning.DEFAULT,
            Language.EN,
            null,
            ZoneOffset.UTC);
    return new RouteCheck(policy, List.of(seen)).run();
  }

  @ParameterizedTest
  @ValueSource(strings = {"dubo", "Dubbo", "dubbo，jobs", "dubo:*", "/dubbo"})
  void aNameThatMissesItsGroupFails(String typed) {
    RouteCheck.Result result = check(Set.of(typed), Set.of());

    assertThat(result.ok()).isFalse();
    assertThat(result.warnings()).hasSize(2).first().asString().contains('"' + typed + '"');
  }

  @ParameterizedTest
  @ValueSource(strings = {"dubbo", "*", "dub*", "dubbo:com.example.*", "*.Orders"})
  void aNameThatMatchesPassesBeforeAndAfterThePathHasFoundGroups(String typed) {
    assertThat(check(Set.of(typed), Set.of()).warnings()).isEmpty();
    assertThat(check(Set.of(typed), Set.of(), "dubbo:com.example.Orders").warnings()).isEmpty();
  }

  @Test
  void aMistypedServiceFailsOnceTheServicesAreKnown() {
    assertThat(check(Set.of("dubbo:Ordres"), Set.of(), "dubbo:Orders").ok()).isFalse();
  }

  @Test
  void aGroupWhoseMembersHaveYetToStartIsOnlyWarnedOf() {
    RouteCheck.Result result = check(Set.of("dubbo", "jobs"), Set.of(), "gateways");

    assertThat(result.ok()).isTrue();
    assertThat(String.join(" ", result.warnings())).contains("\"jobs\"", "death in: gateways.");
  }

  @Test
  void aJobsGroupIsKnownAndAMistypedOneFails() {
    assertThat(check(EXPORT, Set.of("dubbo", "nightly"), Set.of()).warnings()).isEmpty();
    assertThat(check(EXPORT, Set.of("dubbo", "nigthly"), Set.of()).ok()).isFalse();
  }

  @Test
  void aJobWhoseAlertsNoChannelTakesIsWarnedOf() {
    Set<AlertKind> allButMissed = EnumSet.complementOf(EnumSet.of(AlertKind.JOB_MISSED));
    for (RouteCheck.Result result :
        List.of(check(EXPORT, Set.of("dubbo"), Set.of()), check(EXPORT, Set.of(), allButMissed))) {
      assertThat(result.ok()).isTrue();
      assertThat(result.warnings()).singleElement().asString().endsWith("for: nightly/export.");
    }
  }

  @Test
  void kindsThatLeaveOutDeathsOrBelfrysOwnTroublesAreWarnedOf() {
    assertThat(String.join(" ", check(Set.of(), Set.of(AlertKind.STATE_LOST)).warnings()))
        .contains("death in: dubbo.", "group-unreadable, zookeeper-unreachable, channel-failing.");
  }
}
