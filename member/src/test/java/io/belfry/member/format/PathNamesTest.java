package io.belfry.member.format;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.common.PathUtils;

class PathNamesTest {
  @Property(seed = "1")
  void anyNameMakesALegalPathAndComesBack(
      @ForAll("names") String group, @ForAll("names") String name) {
    var id = new MemberId(name, "9f");
    String path = MemberPaths.member(group, id, -1);

    PathUtils.validatePath(path);
    assertThat(ZKPaths.split(path)).hasSize(4);
    assertThat(PathNames.decode(ZKPaths.split(path).get(2))).isEqualTo(group);
    assertThat(MemberId.parse(ZKPaths.getNodeFromPath(path))).isEqualTo(id);
    assertThat(MemberId.parse(id.farewellName())).isEqualTo(id);
  }

  @Property(seed = "2")
  void anyNodeNameIsSomeMember(@ForAll("names") String nodeName) {
    assertThat(MemberId.parse(nodeName).name()).isNotEmpty();
  }

  @Example
  void onlyWhatMustBeEscapedIs() {
    assertThat(new MemberId("爬虫 a+b/50%@🔔", "9f").nodeName(255))
        .isEqualTo("爬虫 a+b%2F50%25%40%F0%9F%94%94@9f@ff");
  }

  @Example
  void aBareNameIsAMemberToo() {
    assertThat(MemberId.parse("100%")).isEqualTo(new MemberId("100%", ""));
  }

  @Provide
  Arbitrary<String> names() {
    Arbitrary<String> awkward = Arbitraries.of(".", "/", "%", "@", "+", " ", "2F", "爬", "🔔", "\n");
    Arbitrary<String> any =
        Arbitraries.integers()
            .between(0, 0x11000)
            .filter(point -> Character.getType(point) != Character.SURROGATE)
            .map(Character::toString);
    return Arbitraries.oneOf(awkward, any)
        .list()
        .ofMinSize(1)
        .ofMaxSize(6)
        .map(parts -> String.join("", parts));
  }
}
