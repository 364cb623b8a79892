package io.belfry.server;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(
              location ->
                  !location.contains("/test-classes/") && !location.contains("belfry/testkit/"))
          .importPackages("io.belfry");

  @Test
  void monitorAndPushMeetOnlyInTheServerAndThroughMembers() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("server")
        .definedBy("io.belfry.server..")
        .layer("monitor")
        .definedBy("io.belfry.monitor..")
        .layer("push")
        .definedBy("io.belfry.push..")
        .layer("member")
        .definedBy("io.belfry.member..")
        .layer("http")
        .definedBy("io.belfry.http..")
        .layer("database")
        .definedBy("io.belfry.database..")
        .layer("client")
        .definedBy("io.belfry.client..")
        .whereLayer("server")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("monitor")
        .mayOnlyBeAccessedByLayers("server")
        .whereLayer("push")
        .mayOnlyBeAccessedByLayers("server")
        .whereLayer("client")
        .mayOnlyBeAccessedByLayers("server")
        .whereLayer("http")
        .mayOnlyBeAccessedByLayers("server", "monitor", "push")
        .whereLayer("http")
        .mayNotAccessAnyLayer()
        .whereLayer("database")
        .mayNotAccessAnyLayer()
        .whereLayer("member")
        .mayNotAccessAnyLayer()
        .check(PRODUCT);
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching("io.belfry.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void packagesOfEachModuleDependOneWayWithTheirSubpackages() {
    slices().matching("io.belfry.(*).(*)..").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void noTwoClassesOfTheServersModulesShareAName() {
    assertThat(
            PRODUCT.stream()
                .filter(JavaClass::isTopLevelClass)
                .filter(type -> !type.getPackageName().startsWith("io.belfry.client"))
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .contains("Member", "OutboundClient", "Monitor", "Gateway", "Main")
        .doesNotHaveDuplicates();
  }

  @Test
  void nothingUsesALibrarysInternals() {
    noClasses()
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("..internal..", "..impl..")
                .and(resideOutsideOfPackage("io.belfry..")))
        .check(PRODUCT);
  }

  @Test
  void theGatewayNeverCallsAStoreItself() {
    noClasses()
        .that()
        .resideInAPackage("io.belfry.push.gateway..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.curator..", "org.apache.zookeeper..", "org.apache.kafka..", "io.lettuce..")
        .check(PRODUCT);
  }
}
