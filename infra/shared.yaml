# Foundation stack: the buckets, secret settings, alert topic and logs that outlive a release.
Parameters:
  Stage: {Type: String}
  AlertEmail: {Type: String, Default: "", AllowedPattern: '([^@\s]+@[^@\s]+)?'}
  LogDays: {Type: Number, Default: 30, AllowedValues: [7, 14, 30, 60, 90, 180, 365]}

Conditions:
  HasAlertEmail: !Not [!Equals [!Ref AlertEmail, ""]]

Resources:
  Files:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption: &encrypted
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration: &private
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
  # Releases, the stage's ordinary settings, and the files of `postbox --stage` on their way.
  Deployments:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption: *encrypted
      PublicAccessBlockConfiguration: *private
      LifecycleConfiguration:
        Rules:
          - {Status: Enabled, Prefix: transfers/, ExpirationInDays: 1}
          - {Status: Enabled, AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}}

  # It has no value here, so that no stack update can overwrite what `aws:secret` has stored.
  SettingsSecret:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: !Sub "Secret settings of Postbox ${Stage}"

  Alerts:
    Type: AWS::SNS::Topic
    Properties: {TopicName: !Sub "postbox-${Stage}-alerts"}
  AlertSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlertEmail
    Properties: {TopicArn: !Ref Alerts, Protocol: email, Endpoint: !Ref AlertEmail}

  ApiLogs:
    Type: AWS::Logs::LogGroup
    Properties: {LogGroupName: !Sub "/postbox/${Stage}/api", RetentionInDays: !Ref LogDays}
  CommandLogs:
    Type: AWS::Logs::LogGroup
    Properties: {LogGroupName: !Sub "/postbox/${Stage}/commands", RetentionInDays: !Ref LogDays}
  WorkerLogs:
    Type: AWS::Logs::LogGroup
    Properties: {LogGroupName: !Sub "/postbox/${Stage}/workers", RetentionInDays: !Ref LogDays}

Outputs:
  FilesBucket: {Value: !Ref Files}
  DeploymentsBucket: {Value: !Ref Deployments}
  SettingsSecretArn: {Value: !Ref SettingsSecret}
  AlertTopicArn: {Value: !Ref Alerts}
