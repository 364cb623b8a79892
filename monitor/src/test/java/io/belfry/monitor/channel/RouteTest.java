package io.belfry.monitor.channel;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.state.MemberRef;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class RouteTest {
  @Property(seed = "1", tries = 5_000)
  void aStarStandsForAnyTextAndNothingElseIsSpecial(
      @ForAll @Chars({'a', '.', ':', '*'}) @StringLength(max = 5) String pattern,
      @ForAll @Chars({'a', '.', ':', '中'}) @StringLength(max = 6) String group) {
    String regex = Pattern.quote(pattern).replace("*", "\\E.*\\Q");

    assertThat(Route.matches(pattern, group))
        .isEqualTo(group.matches(regex) || MemberRef.family(group).matches(regex));
  }
}
