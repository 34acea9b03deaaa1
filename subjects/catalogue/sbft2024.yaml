# The classes of the Java tool competition of SBFT 2024, under the ids that its organisers gave them.
# Each file has its SHA-256. docs/subject-sets.md says how these releases differ from the competition's builds.
jdk: 8
libraries:
  - release: net.bytebuddy:byte-buddy-dep:1.14.11
    jar: a15f65066e0f9c2eef1b906ff4c72ea4e5a66a8f065555a09314e80aae22022f
    sources: aa2b71d8e01f543b67ae4ea14645b3e1dd5120d2d95229f78d5befcfe1d7b6ef
    subjects:
      - [BYTEBUDDY-1, net.bytebuddy.matcher.SuperTypeMatcher]
      - [BYTEBUDDY-2, net.bytebuddy.agent.builder.LambdaFactory]
      - [BYTEBUDDY-3, net.bytebuddy.dynamic.loading.ClassReloadingStrategy]
      - [BYTEBUDDY-4, net.bytebuddy.matcher.SubTypeMatcher]
      - [BYTEBUDDY-5, net.bytebuddy.implementation.bytecode.assign.primitive.PrimitiveWideningDelegate]
      - [BYTEBUDDY-6, net.bytebuddy.matcher.AnnotationTargetMatcher]
      - [BYTEBUDDY-7, net.bytebuddy.implementation.auxiliary.MethodCallProxy]
      - [BYTEBUDDY-8, net.bytebuddy.matcher.InheritedAnnotationMatcher]
      - [BYTEBUDDY-9, net.bytebuddy.implementation.bind.ArgumentTypeResolver]
      - [BYTEBUDDY-10, net.bytebuddy.matcher.DeclaringTypeMatcher]
      - [BYTEBUDDY-11, net.bytebuddy.implementation.bytecode.member.MethodReturn]
      - [BYTEBUDDY-12, net.bytebuddy.dynamic.loading.ByteArrayClassLoader]
      - [BYTEBUDDY-13, net.bytebuddy.implementation.bytecode.StackSize]
    classpath:
      - - org.ow2.asm:asm:9.6
        - 3c6fac2424db3d4a853b669f4e3d1d9c3c552235e19a319673f887083c2303a1
      - - org.ow2.asm:asm-commons:9.6
        - 7aefd0d5c0901701c69f7513feda765fb6be33af2ce7aa17c5781fc87657c511
      - - net.java.dev.jna:jna:5.12.1
        - 91a814ac4f40d60dee91d842e1a8ad874c62197984403d0e3c30d39e55cf53b3
      - - net.java.dev.jna:jna-platform:5.12.1
        - 8ce969116cac95bd61b07a8d5e07174b352e63301473caac72c395e3c08488d2
      - - com.google.code.findbugs:findbugs-annotations:3.0.1
        - 8de57cec5c240788a4d5301f67d51921d584fb25bff3899695a53e7e46205a71
      - - com.google.code.findbugs:jsr305:3.0.2
        - 766ad2a0783f2687962c8ad74ceecc38a28b9f72a2d085ee438b7813e928d0c7
  - release: com.google.errorprone:error_prone_core:2.10.0
    jar: 1795649f26ae45ab74128e955e99c203b63103e10d504f97e0e101b73039bcc9
    sources: 8e5581162b1a73c9ededd5185442b0d21973f47f5c6b8c716316297a0d92d6c3
    jvm_args: ["-Xbootclasspath/p:{jar:javac-9*}"]
    subjects:
      - [ERRORPRONE-1, com.google.errorprone.bugpatterns.MockitoUsage]
      - [ERRORPRONE-2, com.google.errorprone.bugpatterns.flogger.FloggerMessageFormat]
      - [ERRORPRONE-3, com.google.errorprone.bugpatterns.DoNotCallSuggester]
      - [ERRORPRONE-4, com.google.errorprone.bugpatterns.EmptyIfStatement]
      - [ERRORPRONE-5, com.google.errorprone.refaster.AutoValue_LocalVarBinding]
      - [ERRORPRONE-6, com.google.errorprone.bugpatterns.threadsafety.GuardedBySymbolResolver]
      - [ERRORPRONE-7, com.google.errorprone.bugpatterns.EmptyCatch]
      - [ERRORPRONE-8, com.google.errorprone.bugpatterns.NonFinalCompileTimeConstant]
      - [ERRORPRONE-9, com.google.errorprone.refaster.AutoValue_UVariableDecl]
      - [ERRORPRONE-10, com.google.errorprone.bugpatterns.JUnitAssertSameCheck]
      - [ERRORPRONE-11, com.google.errorprone.bugpatterns.PrivateConstructorForUtilityClass]
      - [ERRORPRONE-12, com.google.errorprone.bugpatterns.inject.guice.OverridesJavaxInjectableMethod]
      - [ERRORPRONE-13, com.google.errorprone.bugpatterns.FallThrough]
      - [ERRORPRONE-14, com.google.errorprone.bugpatterns.LongFloatConversion]
      - [ERRORPRONE-15, com.google.errorprone.refaster.AutoValue_UTry]
      - [ERRORPRONE-16, com.google.errorprone.bugpatterns.CanBeStaticAnalyzer]
      - [ERRORPRONE-17, com.google.errorprone.bugpatterns.UnnecessaryAnonymousClass]
      - [ERRORPRONE-18, com.google.errorprone.bugpatterns.UnnecessarySetDefault]
      - [ERRORPRONE-19, com.google.errorprone.bugpatterns.RedundantCondition]
      - [ERRORPRONE-20, com.google.errorprone.refaster.AutoValue_UIf]
      - [ERRORPRONE-21, com.google.errorprone.bugpatterns.MutableConstantField]
      - [ERRORPRONE-22, com.google.errorprone.bugpatterns.InconsistentCapitalization]
      - [ERRORPRONE-23, com.google.errorprone.bugpatterns.Incomparable]
      - [ERRORPRONE-24, com.google.errorprone.bugpatterns.flogger.FloggerWithCause]
      - [ERRORPRONE-25, com.google.errorprone.bugpatterns.UnusedVariable]
      - [ERRORPRONE-26, com.google.errorprone.refaster.AutoValue_UOfKind]
      - [ERRORPRONE-27, com.google.errorprone.bugpatterns.collectionincompatibletype.AutoValue_IncompatibleArgumentType_RequiredType]
      - [ERRORPRONE-28, com.google.errorprone.bugpatterns.inject.AutoFactoryAtInject]
      - [ERRORPRONE-29, com.google.errorprone.bugpatterns.IdentityBinaryExpression]
      - [ERRORPRONE-30, com.google.errorprone.bugpatterns.IntLongMath]
      - [ERRORPRONE-31, com.google.errorprone.bugpatterns.StringBuilderInitWithChar]
      - [ERRORPRONE-32, com.google.errorprone.refaster.AutoValue_UTypeCast]
      - [ERRORPRONE-33, com.google.errorprone.bugpatterns.UnusedAnonymousClass]
      - [ERRORPRONE-34, com.google.errorprone.bugpatterns.AutoValue_TypeCompatibilityUtils_TypeCompatibilityReport]
      - [ERRORPRONE-35, com.google.errorprone.bugpatterns.OptionalOfRedundantMethod]
      - [ERRORPRONE-36, com.google.errorprone.refaster.Unifier]
      - [ERRORPRONE-37, com.google.errorprone.bugpatterns.javadoc.AlmostJavadoc]
      - [ERRORPRONE-38, com.google.errorprone.refaster.AutoValue_ULambda]
      - [ERRORPRONE-39, com.google.errorprone.bugpatterns.BigDecimalLiteralDouble]
      - [ERRORPRONE-40, com.google.errorprone.bugpatterns.InexactVarargsConditional]
      - [ERRORPRONE-41, com.google.errorprone.bugpatterns.FieldCanBeFinal]
      - [ERRORPRONE-42, com.google.errorprone.bugpatterns.ImmutableSetForContains]
      - [ERRORPRONE-43, com.google.errorprone.bugpatterns.MissingSuperCall]
    classpath:
      - - com.google.errorprone:error_prone_annotation:2.10.0
        - f2fe3df2d1a7667723b3e5db08a7d16fa5e58a9f4ce857815507aa494b3afac6
      - - com.google.errorprone:error_prone_type_annotations:2.10.0
        - 2ee76b8e6e8ee9799c9936e32d6221cd9f278dde87db4c552f292e7e0081728f
      - - com.google.errorprone:error_prone_check_api:2.10.0
        - 402c0b5acec67b0f44d58751713fed8f131b4162a2e97b065c95119c5fd3ca99
      - - io.github.java-diff-utils:java-diff-utils:4.0
        - 810232374e76a954949f0e2185cd7d9515addb918cf3da3481f77e07c356b49a
      - - org.eclipse.jgit:org.eclipse.jgit:4.4.1.201607150455-r
        - 0b2447b324e86351e35e08e091436194a846d469d79e97644398533c73d01fe0
      - - com.github.kevinstern:software-and-algorithms:1.0
        - 61ab82439cef37343b14f53154c461619375373a56b9338e895709fb54e0864c
      - - com.github.ben-manes.caffeine:caffeine:2.8.8
        - 7b7b72c6ce3e47e774e29060ceba19e83e8259bd475986e04b4f3272d4a58f73
      - - org.pcollections:pcollections:2.1.2
        - 29c8ffcc5c6a97f059941148593ad00fe2cdf78af1d88d46bcf0d1bb703606c2
      - - com.google.guava:guava:30.1-jre
        - e6dd072f9d3fe02a4600688380bd422bdac184caf6fe2418cfdd0934f09432aa
      - - com.google.guava:failureaccess:1.0.1
        - a171ee4c734dd2da837e4b16be9df4661afab72a41adaf31eb84dfdaf936ca26
      - - com.google.guava:listenablefuture:9999.0-empty-to-avoid-conflict-with-guava
        - b372a037d4230aa57fbeffdef30fd6123f9c0c2db85d0aced00c91b974f33f99
      - - org.checkerframework:checker-qual:3.5.0
        - 729990b3f18a95606fc2573836b6958bcdb44cb52bfbd1b7aa9c339cff35a5a4
      - - com.google.j2objc:j2objc-annotations:1.3
        - 21af30c92267bd6122c0e0b4d20cccb6641a37eaf956c6540ec471d584e64a7b
      - - com.google.auto:auto-common:1.1.2
        - bfe85e517250fc208afd2b031a2ba80f26529c92536484841b4a60661ca1e3f5
      - - com.google.code.findbugs:jFormatString:3.0.0
        - 4c0c5bbe29cf76fb59b23e821178e3e22c72380b2453cc952dc67324baad7f53
      - - com.google.code.findbugs:jsr305:3.0.0
        - bec0b24dcb23f9670172724826584802b80ae6cbdaba03bdebdef9327b962f6a
      - - org.checkerframework:dataflow-errorprone:3.15.0
        - 46d91bd32dffab9e6853422b37b2570da3eeebd82258af08ee7de8b59ede8af1
      - - com.google.errorprone:javac:9+181-r4173-1
        - 1d8d347a0e1579f3fc86ac04d1974e489afc66357f0009ac9804a7ac30912ed6
      - - com.google.auto.value:auto-value-annotations:1.7
        - b134bab5082e9f49f2b45802573c78e0726e059b645323645da03e328e501f86
      - - com.google.errorprone:error_prone_annotations:2.10.0
        - a249d4d25dfb86d41e6c82fc335df580189f0c9feeabdc53233fc1e5060724a1
      - - com.google.protobuf:protobuf-java:3.4.0
        - dce7e66b32456a1b1198da0caff3a8acb71548658391e798c79369241e6490a4
      - - com.google.auto.service:auto-service-annotations:1.0-rc6
        - f55aee753b45bb49464d3aaa998ff0c48e4bf99240ab381842fa490d1d644e48
  - release: com.squareup:javapoet:1.13.0
    jar: 4c7517e848a71b36d069d12bb3bf46a70fd4cda3105d822b0ed2e19c00b69291
    sources: d1699067787846453fdcc104aeba3946f070fb2c167cfb3445838e4c86bb1f11
    subjects:
      - [JAVAPOET-1, com.squareup.javapoet.Util]
      - [JAVAPOET-2, com.squareup.javapoet.JavaFile]
