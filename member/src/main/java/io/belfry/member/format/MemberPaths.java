package io.belfry.member.format;

/** Where members and their farewells live. Group names are given as people read them. */
public final class MemberPaths {
  public static final String ROOT = "/belfry";

  /** Holds a folder per group, and in it an ephemeral {@link MemberRecord} per session. */
  public static final String MEMBERS = ROOT + "/members";

  /** Holds a folder per group, and in it a persistent {@link Farewell} per ended process. */
  public static final String FAREWELLS = ROOT + "/farewells";

  private MemberPaths() {}

  public static String members(String group) {
    return MEMBERS + "/" + PathNames.encode(group);
  }

  public static String farewells(String group) {
    return FAREWELLS + "/" + PathNames.encode(group);
  }

  public static String member(String group, MemberId member, long session) {
    return members(group) + "/" + member.nodeName(session);
  }

  public static String farewell(String group, MemberId member) {
    return farewells(group) + "/" + member.farewellName();
  }
}
