/** Reports the program of {@code belfry run}: start at {@link Reporter}. */
@NullMarked
package io.belfry.server.run;

import org.jspecify.annotations.NullMarked;
