# Foundation stack: Postgres, its password and the optional proxy.
Parameters:
  DatabaseClass: {Type: String, Default: db.t4g.small, AllowedPattern: 'db\.[a-z0-9.-]+'}
  DatabaseMaxGigabytes: {Type: Number, Default: 500, MinValue: 22}
  DatabaseConnections: {Type: Number, Default: 180, MinValue: 50}
  BackupDays: {Type: Number, Default: 14, MinValue: 1, MaxValue: 35}
  MultiAz: {Type: String, Default: "false", AllowedValues: ["true", "false"]}
  UseProxy: {Type: String, Default: "false", AllowedValues: ["true", "false"]}
  DeletionProtection: {Type: String, Default: "true", AllowedValues: ["true", "false"]}

Conditions:
  HasProxy: !Equals [!Ref UseProxy, "true"]

Resources:
  # Not managed by RDS: that secret dies with its instance, and this one opens restored copies too.
  DatabaseSecret:
    Type: AWS::SecretsManager::Secret
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: !Sub "Database login of Postbox ${Stage}"
      GenerateSecretString:
        SecretStringTemplate: '{"username": "postbox"}'
        GenerateStringKey: password
        PasswordLength: 40
        ExcludePunctuation: true
  DatabaseSubnets:
    Type: AWS::RDS::DBSubnetGroup
    Properties:
      DBSubnetGroupDescription: Postbox
      SubnetIds: [!Ref PrivateSubnetA, !Ref PrivateSubnetB]
  DatabaseSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Postbox database and proxy
      VpcId: !Ref Vpc
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 5432, ToPort: 5432, SourceSecurityGroupId: !Ref FunctionSecurityGroup}
  DatabaseParameters:
    Type: AWS::RDS::DBParameterGroup
    Properties:
      Description: Postbox
      Family: postgres17
      Parameters:
        rds.force_ssl: "1"
        jit: "0"
        max_connections: !Ref DatabaseConnections
        # Frees what frozen instances hold. Longer than any function runs, so no live lock is lost.
        idle_session_timeout: "960000"
        idle_in_transaction_session_timeout: "960000"
        # Ends the query of a function that was killed, and with it the command's lock.
        client_connection_check_interval: "10000"
  Database:
    Type: AWS::RDS::DBInstance
    DeletionPolicy: Snapshot
    UpdateReplacePolicy: Snapshot
    Properties:
      # With a fixed name, CloudFormation refuses any change that would replace the instance.
      DBInstanceIdentifier: !Sub "postbox-${Stage}"
      Engine: postgres
      EngineVersion: "17"
      AutoMinorVersionUpgrade: true
      DBInstanceClass: !Ref DatabaseClass
      DBName: postbox
      MasterUsername: postbox
      MasterUserPassword: !Sub "{{resolve:secretsmanager:${DatabaseSecret}:SecretString:password}}"
      DBParameterGroupName: !Ref DatabaseParameters
      DBSubnetGroupName: !Ref DatabaseSubnets
      VPCSecurityGroups: [!Ref DatabaseSecurityGroup]
      PubliclyAccessible: false
      MultiAZ: !Ref MultiAz
      StorageType: gp3
      StorageEncrypted: true
      AllocatedStorage: "20"
      MaxAllocatedStorage: !Ref DatabaseMaxGigabytes
      BackupRetentionPeriod: !Ref BackupDays
      DeleteAutomatedBackups: false
      CopyTagsToSnapshot: true
      DeletionProtection: !Ref DeletionProtection

  ProxyIngress:
    Type: AWS::EC2::SecurityGroupIngress
    Condition: HasProxy
    Properties:
      GroupId: !Ref DatabaseSecurityGroup
      SourceSecurityGroupId: !Ref DatabaseSecurityGroup
      IpProtocol: tcp
      FromPort: 5432
      ToPort: 5432
  ProxyRole:
    Type: AWS::IAM::Role
    Condition: HasProxy
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: rds.amazonaws.com}}
      Policies:
        - PolicyName: login
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: "secretsmanager:GetSecretValue", Resource: !Ref DatabaseSecret}
  Proxy:
    Type: AWS::RDS::DBProxy
    Condition: HasProxy
    Properties:
      DBProxyName: !Sub "postbox-${Stage}"
      EngineFamily: POSTGRESQL
      RoleArn: !GetAtt ProxyRole.Arn
      Auth: [{AuthScheme: SECRETS, SecretArn: !Ref DatabaseSecret, IAMAuth: DISABLED}]
      RequireTLS: true
      IdleClientTimeout: 930 # Just before the database would end the session itself.
      VpcSubnetIds: [!Ref PrivateSubnetA, !Ref PrivateSubnetB]
      VpcSecurityGroupIds: [!Ref DatabaseSecurityGroup]
  ProxyTargets:
    Type: AWS::RDS::DBProxyTargetGroup
    Condition: HasProxy
    DependsOn: ProxyIngress
    Properties:
      DBProxyName: !Ref Proxy
      TargetGroupName: default
      DBInstanceIdentifiers: [!Ref Database]
      ConnectionPoolConfigurationInfo:
        MaxConnectionsPercent: 90
        ConnectionBorrowTimeout: 20
        # The API's limits. If it had to set them itself, that would pin its connections.
        InitQuery: "SET lock_timeout = '3s'; SET statement_timeout = '25s'"

Outputs:
  DatabaseHost:
    Value: !If [HasProxy, !GetAtt Proxy.Endpoint, !GetAtt Database.Endpoint.Address]
  DatabaseSecretArn: {Value: !Ref DatabaseSecret}
