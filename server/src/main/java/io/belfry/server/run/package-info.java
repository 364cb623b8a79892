/** Reports the program of {@code belfry run}: start at {@link ZooKeeperReporter}. */
@NullMarked
package io.belfry.server.run;

import org.jspecify.annotations.NullMarked;
